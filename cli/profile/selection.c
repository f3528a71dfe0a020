#include "cli/profile/selection.h"

#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "recording/import/numeral.h"

#define FRAME_NUMBER_MAX 1e15

struct selection selection_of_all(void)
{
	return (struct selection){ .range = { -INFINITY, INFINITY } };
}

static double parse_seconds(const struct command *command, const char *argument)
{
	double seconds = numeral_parse(argument, 0);

	if (isnan(seconds) || seconds < 0)
		command_refuse(command, "--from and --to take seconds since the run's start, not", argument);
	return seconds;
}

static uint64_t parse_frame(const struct command *command, const char *argument)
{
	double number = numeral_parse(argument, ',');

	if (!(number >= 1 && number <= FRAME_NUMBER_MAX) || number != floor(number))
		command_refuse(command, "--frame takes a frame's number, not", argument);
	return (uint64_t)number;
}

static const char *parse_name(const struct command *command, const char *argument, const char *refusal)
{
	if (!*argument)
		command_refuse(command, refusal, NULL);
	return argument;
}

static const char *parse_folder(const struct command *command, const char *argument)
{
	struct stat status;

	if (stat(argument, &status) != 0 || !S_ISDIR(status.st_mode))
		command_refuse(command, "--debug-dir takes a folder that exists, not", argument);
	return argument;
}

bool selection_take_option(struct selection *selection, const struct command *command, int option, const char *argument)
{
	if (option == SELECT_SLOW)
		selection->only_slow = true;
	else if (option == SELECT_FRAME)
		selection->frame = parse_frame(command, argument);
	else if (option == SELECT_THREAD)
		selection->thread = parse_name(command, argument, "--thread takes a thread's name or id");
	else if (option == SELECT_SEGMENT)
		selection->segment = parse_name(command, argument, "--segment takes a segment's name");
	else if (option == SELECT_ZONE)
		selection->zone = parse_name(command, argument, "--zone takes a zone's name");
	else if (option == SELECT_FROM)
		selection->range.from_s = parse_seconds(command, argument);
	else if (option == SELECT_TO)
		selection->range.to_s = parse_seconds(command, argument);
	else if (option == SELECT_DEBUG_DIR)
		selection->debug_dir = parse_folder(command, argument);
	else
		return false;
	if (selection->range.from_s >= selection->range.to_s)
		command_refuse(command, "--from must be less than --to", NULL);
	return true;
}

bool selection_has_range(const struct selection *selection)
{
	return isfinite(selection->range.from_s) || isfinite(selection->range.to_s);
}

static bool selection_is_all(const struct selection *selection)
{
	return !selection->only_slow && !selection->frame && !selection->thread && !selection->segment &&
	       !selection->zone && !selection_has_range(selection);
}

static void add_named(struct text *text, size_t start, const char *kind, const char *name)
{
	if (!name)
		return;
	text_format(text, "%s%s ", text->length > start ? ", " : "", kind);
	text_add_plain(text, name);
}

void selection_describe(struct text *text, const struct selection *selection)
{
	size_t start = text->length;
	bool has_from = isfinite(selection->range.from_s);

	if (selection_is_all(selection))
		text_add(text, "the whole run");
	else if (selection->frame)
		text_format(text, "frame %" PRIu64, selection->frame);
	else if (selection->only_slow)
		text_add(text, "the slow frames");
	add_named(text, start, "thread", selection->thread);
	add_named(text, start, "segment", selection->segment);
	add_named(text, start, "zone", selection->zone);
	if (selection_has_range(selection))
		text_format(text, "%sthe time from %g s", text->length > start ? ", " : "",
		            has_from ? selection->range.from_s : 0);
	if (isfinite(selection->range.to_s))
		text_format(text, " to %g s", selection->range.to_s);
}
