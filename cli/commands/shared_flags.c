#include "cli/commands/shared_flags.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/annotate/annotate_options.h"
#include "cli/profile/selection.h"
#include "cli/redact.h"
#include "recording/import/numeral.h"

#define FRAME_NUMBER_MAX 1e15

static bool take_no_redact(void *target, const char *argument)
{
	(void)target;
	(void)argument;
	redact_turn_off();
	return true;
}

const struct flag redaction_flags[] = {
	{ "no-redact", NULL, "Keep user and host names, and the home folder's path", .take = take_no_redact },
	{ 0 },
};

static bool take_frame(void *target, const char *argument)
{
	struct selection *selection = target;
	double number = numeral_parse(argument, ',');

	if (!(number >= 1 && number <= FRAME_NUMBER_MAX) || number != floor(number))
		return false;
	selection->frame = (uint64_t)number;
	return true;
}

static bool take_seconds(const struct range *range, double *bound, const char *argument)
{
	*bound = numeral_parse(argument, 0);
	if (*bound >= 0 && range->from_s >= range->to_s)
		command_refuse("--from must be less than --to", NULL);
	return *bound >= 0;
}

static bool take_from(void *target, const char *argument)
{
	struct selection *selection = target;

	return take_seconds(&selection->range, &selection->range.from_s, argument);
}

static bool take_to(void *target, const char *argument)
{
	struct selection *selection = target;

	return take_seconds(&selection->range, &selection->range.to_s, argument);
}

static bool take_debug_dir(void *target, const char *argument)
{
	struct selection *selection = target;
	struct stat status;

	selection->debug_dir = argument;
	return stat(argument, &status) == 0 && S_ISDIR(status.st_mode);
}

const struct flag selection_flags[] = {
	{ "slow", NULL, "Only the slow frames", FLAG_STORES(struct selection, only_slow) },
	{ "frame", "N", "Only one frame", .takes = "a frame's number", .take = take_frame },
	{ "thread", "NAME", "Only the threads of this name or id; * stands for any text", .takes = "a thread's name or id",
	  FLAG_STORES(struct selection, thread) },
	{ "segment", "NAME", "Only the segments of this name", .takes = "a segment's name",
	  FLAG_STORES(struct selection, segment) },
	{ "zone", "NAME", "Only what ran inside the zones of this name", .takes = "a zone's name",
	  FLAG_STORES(struct selection, zone) },
	{ "from", "S", "Leave out what came before S seconds", .takes = "seconds since the run's start",
	  .take = take_from },
	{ "to", "S", "Leave out what came after S seconds", .takes = "seconds since the run's start", .take = take_to },
	{ "debug-dir", "DIR", "Also look here for debug files and copies of the binaries", .completes = COMPLETES_FOLDER,
	  .takes = "a folder that exists", .take = take_debug_dir },
	{ 0 },
};

static bool take_source_map(void *target, const char *argument)
{
	struct annotation_options *options = target;

	if (options->source_map_count == SOURCE_MAPS_MAX)
		command_refuse("one --source-map too many:", argument);
	options->source_maps[options->source_map_count++] = argument;
	return *argument != '=' && strchr(argument, '=');
}

const struct flag annotation_flags[] = {
	{ "cpu", "NAME", "The processor that llvm-mca models, such as znver3",
	  .takes = "a processor's name, such as skylake or znver3", FLAG_STORES(struct annotation_options, cpu) },
	{ "source-map", "OLD=NEW", "Look in NEW for source that was built in OLD; repeatable",
	  .takes = "two folders as OLD=NEW", .take = take_source_map },
	{ 0 },
};
