/* Prints what is made from the tables of commands and of options. `generate PART` prints one part. `generate PART FILE`
 * prints the file, with the part in place of what lies between the line that says "Generated" and the next empty line.
 */
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/commands/command_table.h"
#include "cli/generate/completions.h"
#include "config/value.h"

static const char *accepted_by(const struct option_def *option)
{
	static char buffer[LOG_LINE_BYTES];
	struct text text = TEXT_ON(buffer);

	value_describe_accepted(option, &text);
	return buffer;
}

static const char *when_read(const struct option_def *option)
{
	return option->read_at_start ? " Read at start." : "";
}

/* The table in docs/options.md. */
static void print_options(void)
{
	puts("| key | default | takes | meaning |\n|---|---|---|---|");
	for (const struct option_def *option = options; option < options + option_count; option++)
		printf("| `%s` | `%s` | %s | %s%s |\n", option->key, option->initial, accepted_by(option), option->help,
		       when_read(option));
	puts("| `switch.NAME` | `off` | on, off or ab | A switch that the game reads [through "
	     "culprit.h](header.md#switches). |");
}

/* All of config/culprit.ini. */
static void print_example(void)
{
	puts("# Culprit's options, each at its default. Copy this file to ~/.config/culprit/culprit.ini, and remove the #\n"
	     "# before those that you change. Saved edits reach a running game.\n\n"
	     "[culprit]\n");
	for (const struct option_def *option = options; option < options + option_count; option++)
		printf("# %s%s\n# Takes %s.\n#%s = %s\n\n", option->help, when_read(option), accepted_by(option), option->key,
		       option->initial);
	puts("# A switch that the game reads through culprit.h, under a name of its own.\n"
	     "# Takes on, off or ab.\n"
	     "# switch.NAME = off\n\n"
	     "# For one game, by the name of its executable or .exe. A * stands for any text.\n"
	     "# [game vkcube]\n"
	     "# mode = full");
}

static void print_flags(const struct flag *flags, const char *dashes)
{
	char label[FLAG_LABEL_BYTES];

	if (flags)
		puts("\n| Flag | Does |\n|---|---|");
	for (const struct flag *flag = flags; flag && flag->name; flag++) {
		flag_label(flag, dashes, label);
		printf("| `%s` | %s. |\n", label, flag->help);
	}
}

/* The middle of culprit(1), in Markdown. */
static void print_manual(void)
{
	for (size_t i = 0; commands[i]; i++)
		printf("`culprit %s` %s%s\n", commands[i]->name, commands[i]->usage, commands[i + 1] ? "\\" : "");
	puts("\n## Description\n\n" PROGRAM_DESCRIPTION "\n\n| Command | Does |\n|---|---|");
	for (size_t i = 0; commands[i]; i++)
		printf("| `%s` | %s. |\n", commands[i]->name, commands[i]->summary);
	print_flags(program_flags, "--");
	puts("\n" PROGRAM_HINT "\n\n## Commands");
	for (const struct command *const *command = commands; *command; command++) {
		printf("\n### culprit %s %s\n", (*command)->name, (*command)->usage);
		for (size_t i = 0; i < PARAGRAPHS_MAX && (*command)->description[i]; i++)
			printf("\n%s\n", (*command)->description[i]);
		print_flags((*command)->verbs, "");
		for (const struct flag_group *group = (*command)->groups; group->flags; group++) {
			if (group->heading)
				printf("\n%s\n", group->heading);
			print_flags(group->flags, "--");
		}
	}
}

static int fill_in(const char *path, void (*print_part)(void))
{
	FILE *file = fopen(path, "r");
	char *line = NULL;
	bool is_in_part = false, found = false;

	for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
		is_in_part &= line[0] != '\n';
		if (!is_in_part)
			fputs(line, stdout);
		if (!found && strstr(line, "Generated")) {
			print_part();
			is_in_part = found = true;
		}
	}
	if (file)
		fclose(file);
	free(line);
	if (!found)
		log_problem("%s cannot be read, or has no line that says Generated", path);
	return found ? STATUS_DONE : STATUS_FAILED;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*print)(void);
	} parts[] = {
		{ "options", print_options },
		{ "example", print_example },
		{ "manual", print_manual },
		{ "completions", completions_print },
	};

	for (size_t i = 0; argc > 1 && i < COUNT_OF(parts); i++) {
		if (strcmp(argv[1], parts[i].name) != 0)
			continue;
		if (argc > 2)
			return fill_in(argv[2], parts[i].print);
		parts[i].print();
		return STATUS_DONE;
	}
	fputs("usage: generate options|example|manual|completions [FILE]\n", stderr);
	return STATUS_WRONG_CALL;
}
