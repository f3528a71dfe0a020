#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/log.h"
#include "cli/commands/command_table.h"

static void print_help(FILE *stream)
{
	fputs("Usage: culprit COMMAND [ARGUMENT]...\n\n" PROGRAM_DESCRIPTION "\n\nCommands:\n", stream);
	for (size_t i = 0; commands[i]; i++)
		fprintf(stream, "  %-16s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nOptions:\n", stream);
	flags_print(stream, program_flags, "--");
	fputs("\n" PROGRAM_HINT "\n", stream);
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return STATUS_WRONG_CALL;
	}
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
		print_help(stdout);
		return STATUS_DONE;
	}
	if (strcmp(argv[1], "--version") == 0) {
		puts("culprit " CULPRIT_VERSION);
		return STATUS_DONE;
	}
	for (size_t i = 0; commands[i]; i++)
		if (strcmp(argv[1], commands[i]->name) == 0)
			return commands[i]->run(argc - 1, argv + 1);
	if (argv[1][0] == '-')
		log_problem("there is no option '%s'; `culprit --help` lists them", argv[1]);
	else
		log_problem("there is no command '%s'; `culprit --help` lists them. To start a game: culprit run -- GAME",
		            argv[1]);
	return STATUS_WRONG_CALL;
}

int main(int argc, char **argv)
{
	if (getauxval(AT_SECURE)) {
		log_problem(
			"this program must not be setuid, setgid or have file capabilities: it runs and writes what it is told");
		return STATUS_FAILED;
	}
	/* The locale is set only so that wide-character functions work on names. All text is UTF-8, whatever the user's
	 * locale. */
	setlocale(LC_CTYPE, "C.UTF-8");

	int status = dispatch(argc, argv);

	if (fflush(stdout) != 0 || ferror(stdout)) {
		log_problem("cannot write the output: %s", strerror(errno));
		return STATUS_FAILED;
	}
	return status;
}
