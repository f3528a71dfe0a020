/* The subcommands, and what they share. */
#pragma once

#include <getopt.h>

#include "config/config.h"

enum status {
	STATUS_DONE,
	STATUS_FAILED,
	STATUS_WRONG_CALL,
};

struct command {
	const char *name;
	const char *arguments;
	const char *purpose; /* A line in the list of commands. */
	const char *help;
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

extern const struct command command_run, command_report, command_compare, command_list, command_config,
	command_counters, command_ctl, command_annotate, command_doctor;

#define OPTION_HELP \
	{ \
		"help", no_argument, NULL, 'h' \
	}

/* For the commands whose output is made to be shared. command_next_option acts on it. */
#define NO_REDACT 'R'
#define OPTION_NO_REDACT \
	{ \
		"no-redact", no_argument, NULL, NO_REDACT \
	}

/* The next option, as from getopt_long; the letters begin with ':', after any '+'. For 'h', prints the help and exits.
 * For a wrong option, says so and exits. */
int command_next_option(const struct command *command, int argc, char **argv, const char *letters,
                        const struct option *options);
/* The one argument that is left after the options, or NULL. With more, says so and exits. */
const char *command_optional_argument(const struct command *command, int argc, char **argv);
/* For a command with no options of its own: both of the above. */
const char *command_parse_plain(const struct command *command, int argc, char **argv);
/* Says "PROBLEM 'SUBJECT'" and how to call the command, and exits. The subject may be NULL. */
_Noreturn void command_refuse(const struct command *command, const char *problem, const char *loaded);

/* The options in force for a game, or for any if NULL, and the ini file's path. False once it has said why not. */
bool command_load_config(const char *game, struct config *config, char ini_path[PATH_MAX]);
/* False once it has said why there is none. */
bool command_output_dir(char output_dir[PATH_MAX]);
