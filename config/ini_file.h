/* The ini file, from its bytes to the options that it sets for one game. */
#pragma once

#include "config/base_dirs.h"
#include "config/options.h"

#define INI_FILE_BYTES_MAX (1024 * 1024)

/* Some of the options. Both arrays go by an option's place in the table. */
struct settings {
	struct config values;
	bool set[OPTIONS_MAX];
	bool refused[OPTIONS_MAX]; /* A line for it had a bad value. */
	int lines[OPTIONS_MAX];    /* The line of the file that set it. */
};

/* In rising order of precedence. */
enum ini_scope {
	INI_EVERY_GAME,
	INI_THIS_GAME,
	INI_SCOPE_COUNT,
};

struct ini_request {
	const char *path;
	const char *game; /* Without ".exe"; NULL for none. */
	const struct base_dirs *dirs;
	/* `line` is 0 for a problem with the whole file. */
	void (*on_problem)(void *context, int line, const char *problem);
	void *context;
};

/* Fills the settings. False, after one problem, if the file cannot be used at all. Never waits for a FIFO or device. */
bool ini_file_read(const struct ini_request *request, struct settings settings[INI_SCOPE_COUNT]);
