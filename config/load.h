/* Where the options come from: the defaults, the ini file and CULPRIT_CONFIG. One thread at a time for each source. */
#pragma once

#include "base/text.h"
#include "config/config.h"

struct config_source;
struct option_def;

/* Reads the environment and the working directory, which no later call does. `game` picks the [game NAME] sections, and
 * may be NULL. The caller owns the result; NULL if out of memory. */
struct config_source *config_source_create(const char *game);
/* Accepts NULL. */
void config_source_destroy(struct config_source *source);

/* The ini file's absolute path, whether or not it exists; empty if there is no telling. Lives as long as the source. */
const char *config_source_path(const struct config_source *source);

/* The first load, which always gives a whole set of options. Problems go to log_problem. */
void config_load(struct config_source *source, struct config *out);

struct config_origin {
	bool is_default;
	bool is_for_game; /* Set in a [game NAME] section. */
	int line;         /* Of the file; 0 for a default or CULPRIT_CONFIG. */
};

/* Where config_load took an option's value from. */
struct config_origin config_origin(const struct config_source *source, const struct option_def *option);

/* To be called about twice a second after config_load; costs one stat() while the file stays as it is. Stores the
 * options that an edit has changed, leaves the others alone, and returns whether there were any. */
bool config_reload(struct config_source *source, struct config *in_out);

/* Any thread, even beside the calls above. Parses one KEY=VALUE into `config`, and returns its option. NULL, with a
 * phrase in `problem`, if it is refused or the option is read only at start. */
const struct option_def *config_assign(const struct config_source *source, const char *assignment,
                                       struct config *config, struct text *problem);
