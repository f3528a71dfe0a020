/* The options that choose a part of a run's samples, for all commands that read them. */
#pragma once

#include "cli/commands/command.h"
#include "cli/model/loaded_run.h"

/* A sample must meet all that is given. The strings are as typed, and NULL if not given. */
struct selection {
	bool only_slow;
	uint64_t frame; /* 0 for any. */
	const char *thread, *segment, *zone;
	struct range range;
	const char *debug_dir;
};

/* Clear of any letter. */
enum selection_option {
	SELECT_SLOW = 1000,
	SELECT_FRAME,
	SELECT_THREAD,
	SELECT_SEGMENT,
	SELECT_ZONE,
	SELECT_FROM,
	SELECT_TO,
	SELECT_DEBUG_DIR,
};

/* clang-format off */
#define SELECTION_OPTIONS \
	{ "slow", no_argument, NULL, SELECT_SLOW }, \
	{ "frame", required_argument, NULL, SELECT_FRAME }, \
	{ "thread", required_argument, NULL, SELECT_THREAD }, \
	{ "segment", required_argument, NULL, SELECT_SEGMENT }, \
	{ "zone", required_argument, NULL, SELECT_ZONE }, \
	{ "from", required_argument, NULL, SELECT_FROM }, \
	{ "to", required_argument, NULL, SELECT_TO }, \
	{ "debug-dir", required_argument, NULL, SELECT_DEBUG_DIR }
/* clang-format on */

#define SELECTION_HELP \
	"  --slow           Only the slow frames\n" \
	"  --frame N        Only one frame\n" \
	"  --thread NAME    Only the threads of this name or id; * stands for any text\n" \
	"  --segment NAME   Only the segments of this name\n" \
	"  --zone NAME      Only what ran inside the zones of this name\n" \
	"  --from S         Leave out what came before S seconds\n" \
	"  --to S           Leave out what came after S seconds\n" \
	"  --debug-dir DIR  Also look here for debug files and copies of the binaries\n"

struct selection selection_of_all(void);
/* For each result of command_next_option, with its optarg. False if it is none of these. Refuses a bad value. */
bool selection_take_option(struct selection *selection, const struct command *command, int option,
                           const char *argument);

bool selection_has_range(const struct selection *selection);
/* "the whole run", or such as "the slow frames, thread render, from 2 s" */
void selection_describe(struct text *text, const struct selection *selection);
