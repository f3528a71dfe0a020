#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands/command.h"
#include "tests/fuzz/fuzz.h"

#define WORDS_MAX 16

struct input run_command(const struct command *command, const char *arguments)
{
	static struct input printed, complained;
	char line[256], *words[WORDS_MAX + 1] = { 0 }, *rest = line;
	FILE *real_out = stdout, *real_err = stderr;
	int count = 0;

	snprintf(line, sizeof(line), "%s %s", command->name, arguments);
	while (rest && count < WORDS_MAX)
		words[count++] = strsep(&rest, " ");
	free(printed.bytes);
	free(complained.bytes);
	stdout = open_memstream(&printed.bytes, &printed.size);
	stderr = open_memstream(&complained.bytes, &complained.size);
	optind = 0;
	command->run(count, words);
	fclose(stdout);
	fclose(stderr);
	stdout = real_out;
	stderr = real_err;
	check_lines(printed.bytes, printed.size);
	check_lines(complained.bytes, complained.size);
	return printed;
}
