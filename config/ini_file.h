/* Reads the ini file, and gives the options that it sets for one game. */
#pragma once

#include "config/base_dirs.h"
#include "config/options.h"

#define INI_FILE_BYTES_MAX (1024 * 1024)

/* Values for some of the options. The arrays are indexed like the table of options. */
struct settings {
	struct config values;
	bool set[OPTIONS_MAX];
	bool refused[OPTIONS_MAX]; /* A line gave the option a bad value. */
	int lines[OPTIONS_MAX];    /* The line of the file that set the option. */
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

/* Returns false, after reporting one problem, if the file cannot be used at all. Never waits for a FIFO or a device. */
bool ini_file_read(const struct ini_request *request, struct settings settings[INI_SCOPE_COUNT]);
