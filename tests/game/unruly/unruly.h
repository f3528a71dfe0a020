/* A game that treats the layers under it as badly as a real one might. main.c lists its acts.
 * It speaks with its test through files in the folder that it started in, called cues. */
#pragma once

#include "tests/game/kit/internal.h"

#define WIDTH 640
#define HEIGHT 480
#define PACE_NS (2 * NS_PER_MS)
/* Numbers from here up are the game's own bookkeeping, which no act closes. */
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
/* In the main window, paced and logged. */
void present(unsigned frames);
/* Runs it on a thread of its own, and presents until that ends. */
void present_beside(void *(*run)(void *), void *argument);
pthread_t start_thread(void *(*run)(void *), void *argument);
/* From 0 to one less than `limit`, by the seed. Any thread. */
unsigned draw_below(unsigned limit);
bool has_word(const char *word);
bool has_cue(const char *name);
void give_cue(const char *name, unsigned number);
/* Moves the descriptor among the kept ones. */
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
/* Ends the process if a program that it was started by has left it anything. */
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
