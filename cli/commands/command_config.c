#include <stdio.h>
#include <unistd.h>

#include "cli/commands/command.h"
#include "config/describe.h"

static int run(int argc, char **argv)
{
	const char *game = command_parse(&command_config, argc, argv, NULL)[0];
	char ini_path[PATH_MAX], buffer[CONFIG_DESCRIPTION_BYTES];
	struct text text = TEXT_ON(buffer);
	struct config config;

	if (!command_load_config(game, &config, ini_path))
		return STATUS_FAILED;
	if (ini_path[0]) {
		text_add(&text, "# The ini file is ");
		text_add_plain(&text, ini_path);
		text_add(&text, access(ini_path, F_OK) == 0 ? "\n" : " (it does not exist)\n");
	}
	config_describe(&config, &text);
	fputs(buffer, stdout);
	return STATUS_DONE;
}

const struct command command_config = {
	.name = "config",
	.usage = "[GAME]",
	.summary = "Print every option in force",
	.description = { "Prints every option in force, as `key = value`: the defaults, then the ini file, then "
	                 "CULPRIT_CONFIG. With GAME, the file's [game NAME] sections that match count too. Mistakes in the "
	                 "options are named on stderr." },
	.operands_max = 1,
	.run = run,
};
