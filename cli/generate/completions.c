#include "cli/generate/completions.h"

#include "cli/commands/command_table.h"
#include "cli/text/phrase.h"
#include "config/options.h"

static const char *const placeholders[] = {
	[COMPLETES_NOTHING] = "<nothing>",
	[COMPLETES_FILE] = "<file>",
	[COMPLETES_FOLDER] = "<folder>",
	[COMPLETES_PROGRAM] = "<program>",
};

static void print_row(const char *context, const char *prefix, const char *word, const char *help)
{
	printf(" \\\n\t\t'%s' '%s%s' '", context, prefix, word);
	for (; *help; help++)
		if (*help == '\'')
			fputs("'\"'\"'", stdout);
		else if (*help != '`' && *help != '\\')
			putchar(*help);
	putchar('\'');
}

static void print_option(const char *context, const struct option_def *option)
{
	struct phrase key = phrase_format("%s=", option->key), inner = phrase_format("%s %s", context, key.text);

	print_row(context, "", key.text, option->help);
	for (size_t i = 0; option_word(option, i); i++)
		print_row(inner.text, key.text, option_word(option, i), "");
	if (option->zero)
		print_row(inner.text, key.text, option->zero, "");
}

/* Prints the rows for the argument of one spelling of a flag or a verb. */
static void print_argument(const char *command, const char *dashes, const char *name, const struct flag *flag)
{
	struct phrase context = phrase_format("%s %s%s", command, dashes, name);

	if (flag->completes == COMPLETES_OPTION)
		for (size_t i = 0; i < option_count; i++)
			print_option(context.text, &options[i]);
	else if (flag->words[0])
		for (size_t i = 0; i < FLAG_WORDS_MAX && flag->words[i]; i++)
			print_row(context.text, "", flag->words[i], "");
	else
		print_row(context.text, "", placeholders[flag->completes], "");
}

static void print_command(const struct command *command)
{
	struct phrase after_dash = phrase_format("%s -", command->name);

	print_row("culprit", "", command->name, command->summary);
	print_row(after_dash.text, "--", "help", "Print how to call it");
	for (const struct flag_group *group = command->groups; group->flags; group++) {
		for (const struct flag *flag = group->flags; flag->name; flag++) {
			print_row(after_dash.text, "--", flag->name, flag->help);
			if (flag->argument)
				print_argument(command->name, "--", flag->name, flag);
			if (flag->argument && flag->letter)
				print_argument(command->name, "-", (char[]){ flag->letter, '\0' }, flag);
		}
	}
	for (const struct flag *verb = command->verbs; verb && verb->name; verb++) {
		print_row(command->name, "", verb->name, verb->help);
		print_argument(command->name, "", verb->name, verb);
	}
	if (!command->verbs)
		print_row(command->name, "", placeholders[command->completes], "");
}

void completions_print(void)
{
	fputs("\tprintf '%s\\t%s\\t%s\\n'", stdout);
	for (size_t i = 0; commands[i]; i++)
		print_command(commands[i]);
	for (const struct flag *flag = program_flags; flag->name; flag++)
		print_row("culprit", "--", flag->name, flag->help);
	putchar('\n');
}
