#include "cli/commands/command.h"

#include <assert.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/text/text_page.h"
#include "config/load.h"
#include "config/word.h"

#define FLAGS_MAX 48
#define LABEL_COLUMNS 17
/* What getopt returns for an operand, and for the first flag if that has no letter. */
#define CODE_OPERAND 1
#define CODE_FIRST_FLAG 256

/* A command's flags in the form that getopt wants. Each offset counts from the start of the request. */
struct parser {
	size_t count;
	struct flag flags[FLAGS_MAX];
	struct option options[FLAGS_MAX + 1];
	struct text letters;
};

static const struct command *parsed;

bool flag_set(void *target, const char *argument)
{
	(void)argument;
	*(bool *)target = true;
	return true;
}

bool flag_keep(void *target, const char *argument)
{
	*(const char **)target = argument;
	return true;
}

void flag_label(const struct flag *flag, const char *dashes, char label[FLAG_LABEL_BYTES])
{
	struct text text = text_on(label, FLAG_LABEL_BYTES);

	if (flag->letter)
		text_format(&text, "-%c, ", flag->letter);
	text_format(&text, "%s%s", dashes, flag->name);
	if (flag->argument)
		text_format(&text, " %s", flag->argument);
}

/* A label that is too long for its column has a line of its own. */
void flags_print(FILE *stream, const struct flag *flags, const char *dashes)
{
	struct page page = page_on(stream);
	char label[FLAG_LABEL_BYTES];

	for (const struct flag *flag = flags; flag && flag->name; flag++) {
		flag_label(flag, dashes, label);

		bool fits = page_columns(label) < LABEL_COLUMNS - 1;

		if (!fits)
			page_paragraph(&page, 2, label);
		page_item(&page, 2, fits ? label : "", LABEL_COLUMNS, flag->help);
	}
}

static void print_help(const struct command *command)
{
	struct page page = page_on(stdout);

	printf("Usage: culprit %s %s\n", command->name, command->usage);
	for (size_t i = 0; i < PARAGRAPHS_MAX && command->description[i]; i++) {
		putchar('\n');
		page_paragraph(&page, 0, command->description[i]);
	}
	if (command->groups[0].flags)
		putchar('\n');
	flags_print(stdout, command->verbs, "");
	for (const struct flag_group *group = command->groups; group->flags; group++) {
		if (group->heading) {
			putchar('\n');
			page_paragraph(&page, 0, group->heading);
		}
		flags_print(stdout, group->flags, "--");
	}
}

_Noreturn void command_refuse(const char *problem, const char *subject)
{
	if (subject)
		log_problem("%s '%s'", problem, subject);
	else
		log_problem("%s", problem);
	fprintf(stderr, "Usage: culprit %s %s\n", parsed->name, parsed->usage);
	flags_print(stderr, parsed->verbs, "");
	exit(STATUS_WRONG_CALL);
}

/* Returns the flag's own spelling of a typed word, or NULL if the flag does not take that word. */
static const char *find_word(const struct flag *flag, const char *typed)
{
	for (size_t i = 0; i < FLAG_WORDS_MAX && flag->words[i]; i++)
		if (word_equal(typed, flag->words[i]))
			return flag->words[i];
	return NULL;
}

void command_take(const struct flag *flag, const char *dashes, void *request, const char *argument)
{
	struct text problem = EMPTY_TEXT(LOG_LINE_BYTES);
	const char *value = flag->words[0] ? find_word(flag, argument) : argument;
	bool is_missing = flag->takes && (!value || !*value);

	if (!is_missing && flag->take((char *)request + flag->offset, value))
		return;
	text_format(&problem, "%s%s takes %s%s", dashes, flag->name, flag->takes, *argument ? ", not" : "");
	command_refuse(problem.data, *argument ? argument : NULL);
}

static void add_flag(struct parser *parser, const struct flag *flag, size_t offset)
{
	size_t index = parser->count++;

	assert(index < FLAGS_MAX);
	parser->flags[index] = *flag;
	parser->flags[index].offset += offset;
	parser->options[index] = (struct option){ flag->name, flag->argument ? required_argument : no_argument, NULL,
		                                      flag->letter ? flag->letter : CODE_FIRST_FLAG + (int)index };
	if (flag->letter)
		text_format(&parser->letters, "%c%s", flag->letter, flag->argument ? ":" : "");
}

/* Acts on one result of getopt. `typed` is the last argument that getopt read. */
static void take_code(const struct parser *parser, int code, const char *typed, void *request)
{
	if (code == 'h') {
		print_help(parsed);
		exit(STATUS_DONE);
	}
	if (code == ':')
		command_refuse("a value must follow", typed);
	if (code == '?')
		command_refuse("there is no option", strncmp(typed, "--", 2) == 0 ? typed : (char[]){ '-', (char)optopt, 0 });
	if (code == CODE_OPERAND)
		parsed->take_operand(request, optarg);
	for (size_t i = 0; i < parser->count; i++)
		if (code == parser->options[i].val)
			command_take(&parser->flags[i], "--", request, optarg ? optarg : "");
}

char **command_parse(const struct command *command, int argc, char **argv, void *request)
{
	char letters[2 * FLAGS_MAX];
	struct parser parser = { .letters = TEXT_ON(letters) };

	parsed = command;
	/* To getopt, - means that operands come in their order, and + that the first of them ends the flags. */
	text_add(&parser.letters, command->take_operand ? "-:" : command->completes == COMPLETES_PROGRAM ? "+:" : ":");
	add_flag(&parser, &(struct flag){ "help", .letter = 'h' }, 0);
	for (const struct flag_group *group = command->groups; group->flags; group++)
		for (const struct flag *flag = group->flags; flag->name; flag++)
			add_flag(&parser, flag, group->offset);
	for (int code; (code = getopt_long(argc, argv, letters, parser.options, NULL)) != -1;)
		take_code(&parser, code, argv[optind - 1], request);
	while (command->take_operand && optind < argc)
		command->take_operand(request, argv[optind++]);
	if (argc - optind > command->operands_max)
		command_refuse("one argument too many:", argv[optind + command->operands_max]);
	return argv + optind;
}

bool command_load_config(const char *game, struct config *config, char ini_path[PATH_MAX])
{
	struct config_source *source = config_source_create(game);

	if (!source) {
		log_problem("out of memory");
		return false;
	}
	config_load(source, config);
	text_print(ini_path, PATH_MAX, "%s", config_source_path(source));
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
