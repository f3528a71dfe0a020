/* A game that treats the layers under it as badly as a real one might. main.c lists its acts. The game and its test
 * signal each other with files, called cues, in the folder that the game started in. */
#pragma once

#include "tests/game/kit/internal.h"

#define WIDTH 640
#define HEIGHT 480
#define PACE_NS (2 * NS_PER_MS)
/* Descriptors from this number up are the game's own bookkeeping, which no act closes. */
#define FIRST_KEPT_DESCRIPTOR 200

struct stage {
	char **arguments;
	unsigned count, seed;
	int home, log;
	struct kit_gpu *gpu;
	struct kit_window *window;
	int64_t pace_ns, presented_ns;
	unsigned presents;
};

extern struct stage stage;

/* stage.c */
void stage_init(char **arguments);
struct kit_gpu *gpu_create(const struct kit_gpu *instance_of);
struct kit_window *side_window_create(struct kit_gpu *gpu, unsigned place);
void stage_open(void);
void stage_close(void);
/* Presents in the main window. The frames are paced and logged. */
void present(unsigned frames);
/* Calls `run` on a new thread, and presents until that thread ends. */
void present_beside(void *(*run)(void *), void *argument);
pthread_t start_thread(void *(*run)(void *), void *argument);
/* Returns a seeded random number below `limit`. Any thread may call it. */
unsigned draw_below(unsigned limit);
bool has_word(const char *word);
bool has_cue(const char *name);
void give_cue(const char *name, unsigned number);
/* Moves the descriptor to a number from FIRST_KEPT_DESCRIPTOR up. */
int keep(int descriptor);

/* gauges.c: adds a line to gauges.jsonl after each quarter of the act's count. */
void gauge_at(unsigned done);

/* storms.c */
void act_rebuilds(void);
void act_sizes(void);
void act_rounds(void);
void act_windows(void);
void act_threads(void);
void act_soak(void);

/* processes.c */
void prepare_forks(void);
void act_forks(void);
/* Exits with an error if this program inherited anything extra from the program that executed it. */
void check_inheritance(void);
void act_execs(void);
void prepare_exits(void);
void act_exits(void);
void act_retires(void);
void act_hangs_up(void);

/* descriptors.c */
void prepare_descriptors(void);
void act_descriptors(void);

/* surroundings.c */
void prepare_surroundings(void);
void act_surroundings(void);
