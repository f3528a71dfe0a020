/* What the fuzz targets share. They run in a scratch folder, which tests/stress/fuzz.sh has filled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A NUL follows the bytes, and a target may overwrite them. */
struct input {
	char *bytes;
	size_t size;
};

struct target {
	const char *name;
	void (*run)(struct input input);
	/* A custom mutator, for formats that libFuzzer's own mutations would only spoil. Returns the new size. */
	size_t (*mutate)(char *bytes, size_t size, size_t capacity, unsigned seed);
};

/* Each fuzz program defines this list, which ends with a NULL name. */
extern const struct target targets[];

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __FILE__))
_Noreturn void fail(const char *what, const char *where);
/* Both abort unless the text is valid UTF-8 with no control characters. check_lines also allows line ends. */
void check_plain(const char *text);
void check_lines(const char *text, size_t size);

/* Removes and returns the bytes before the next form feed. With no form feed left it returns all that remains, and
 * after that an empty input. */
struct input next_piece(struct input *rest);

/* Writes the file, and makes the folders above it. */
void put_file(const char *path, struct input content);
void put_text(const char *path, const char *text);
void put_link(const char *path, const char *target);

/* A mutator for lines of JSON. */
size_t mutate_json(char *bytes, size_t size, size_t capacity, unsigned seed);
/* A mutator for formats with offsets and lengths: it inserts and removes no bytes. */
size_t mutate_in_place(char *bytes, size_t size, size_t capacity, unsigned seed);

/* Runs a command of `culprit` with its arguments, checks that it prints only text, and returns its stdout, which lives
 * until the next call. */
struct command;
struct input run_command(const struct command *command, const char *arguments);

void fuzz_ini(struct input input);
void fuzz_environment(struct input input);
void fuzz_key_names(struct input input);
void fuzz_control_request(struct input input);
void fuzz_control_reply(struct input input);
void fuzz_proc(struct input input);
void fuzz_sysfs(struct input input);
void fuzz_image(struct input input);
void fuzz_font(struct input input);
void fuzz_text(struct input input);
void fuzz_x11(struct input input);
void fuzz_events(struct input input);
void fuzz_flight(struct input input);
void fuzz_samples(struct input input);
void fuzz_observations(struct input input);
void fuzz_analysis(struct input input);
void fuzz_frame_log(struct input input);
void fuzz_module(struct input input);
void fuzz_source(struct input input);
void fuzz_timings(struct input input);
