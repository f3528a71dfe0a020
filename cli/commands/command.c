#include "cli/commands/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/redact.h"
#include "config/load.h"

_Noreturn void command_refuse(const struct command *command, const char *problem, const char *run)
{
	if (run)
		log_problem("%s '%s'", problem, run);
	else
		log_problem("%s", problem);
	fprintf(stderr, "Usage: culprit %s %s\n", command->name, command->arguments);
	exit(STATUS_WRONG_CALL);
}

int command_next_option(const struct command *command, int argc, char **argv, const char *letters,
                        const struct option *options)
{
	int option = getopt_long(argc, argv, letters, options, NULL);

	if (option == 'h') {
		printf("Usage: culprit %s %s\n\n%s", command->name, command->arguments, command->help);
		exit(STATUS_DONE);
	}
	if (option == NO_REDACT)
		redact_turn_off();
	if (option == ':')
		command_refuse(command, "a value must follow", argv[optind - 1]);
	if (option == '?') {
		const char letter[] = { '-', (char)optopt, '\0' };

		command_refuse(command, "there is no option",
		               strncmp(argv[optind - 1], "--", 2) == 0 ? argv[optind - 1] : letter);
	}
	return option;
}

const char *command_optional_argument(const struct command *command, int argc, char **argv)
{
	if (optind + 1 < argc)
		command_refuse(command, "one argument too many:", argv[optind + 1]);
	return argv[optind];
}

const char *command_parse_plain(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { OPTION_HELP, { 0 } };

	command_next_option(command, argc, argv, ":h", options);
	return command_optional_argument(command, argc, argv);
}

bool command_load_config(const char *game, struct config *config, char ini_path[PATH_MAX])
{
	struct config_source *source = config_source_create(game);
	struct text path = text_on(ini_path, PATH_MAX);

	if (!source) {
		log_problem("out of memory");
		return false;
	}
	config_load(source, config);
	text_add(&path, config_source_path(source));
	config_source_destroy(source);
	return true;
}

bool command_output_dir(char output_dir[PATH_MAX])
{
	struct config config;
	char ini_path[PATH_MAX];

	if (!command_load_config(NULL, &config, ini_path))
		return false;
	if (!config.output_dir[0]) {
		log_problem("output_dir is none, so there is nowhere to look for recordings; name a folder");
		return false;
	}
	memcpy(output_dir, config.output_dir, PATH_MAX);
	return true;
}
