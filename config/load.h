/* Where the options come from: the defaults, the ini file and CULPRIT_CONFIG. One thread at a time for each source. */
#pragma once

#include "base/text.h"
#include "config/config.h"

struct config_source;
struct option_def;

/* Reads the environment and the working directory; later calls do not. `game` selects the [game NAME] sections, and may
 * be NULL. The caller owns the result. Returns NULL if out of memory. */
struct config_source *config_source_create(const char *game);
/* Accepts NULL. */
void config_source_destroy(struct config_source *source);

/* Returns the ini file's absolute path, whether or not it exists, or "" if unknown. The source owns the string. */
const char *config_source_path(const struct config_source *source);

/* Loads the options for the first time. Always sets every option. Problems go to log_problem. */
void config_load(struct config_source *source, struct config *out);

struct config_origin {
	bool is_default;
	bool is_for_game; /* Set in a [game NAME] section. */
	int line;         /* The line in the file; 0 for a default or CULPRIT_CONFIG. */
};

/* Where config_load took an option's value from. */
struct config_origin config_origin(const struct config_source *source, const struct option_def *option);

/* Call this about twice a second after config_load. It costs one stat() while the file is unchanged. Stores only the
 * options that an edit has changed, and returns whether there were any. */
bool config_reload(struct config_source *source, struct config *in_out);

/* May be called on any thread, even during the calls above. Parses one KEY=VALUE into `config` and returns its option.
 * Returns NULL, with the reason in `problem`, if the value is invalid or the option is read only at start. */
const struct option_def *config_assign(const struct config_source *source, const char *assignment,
                                       struct config *config, struct text *problem);
