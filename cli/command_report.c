#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report.h"
#include "recording/catalog.h"

static int report(const char *path, bool as_json)
{
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	struct digest *digest = digest_create(path, &problem);
	bool done = digest != NULL;

	if (digest && as_json)
		done = report_print_json(stdout, digest, path, &problem);
	else if (digest)
		report_print_text(stdout, digest, path);
	fflush(stdout); /* So that a warning comes last, where it is seen. */
	if (digest && digest->damage.lines > 0)
		log_problem("skipped %" PRIu64 " damaged line%s of " EVENTS_FILE ", from line %" PRIu64
		            "; some events may be missing",
		            digest->damage.lines, digest->damage.lines == 1 ? "" : "s", digest->damage.first_line);
	if (!done)
		log_problem("%s", buffer);
	digest_destroy(digest);
	return done ? STATUS_DONE : STATUS_FAILED;
}

static int report_newest(const char *top, bool as_json)
{
	struct catalog catalog;
	int error = catalog_init(&catalog, top) ? 0 : errno;
	int status = STATUS_FAILED;

	if (error == ENOTDIR)
		status = report(top, as_json);
	else if (error != 0 && error != ENOENT)
		log_problem("cannot search %s: %s", top, strerror(error));
	else if (catalog.count == 0)
		log_problem("there is no recording in %s%s; `culprit run -- GAME` makes one", top,
		            error == ENOENT ? ", which does not exist" : "");
	else
		status = report(catalog.entries[catalog.count - 1].folder, as_json);
	catalog_finish(&catalog);
	return status;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { OPTION_HELP, { "json", no_argument, NULL, 'j' }, { 0 } };
	char output_dir[PATH_MAX];
	bool as_json = false;

	while (command_next_option(&command_report, argc, argv, ":h", options) == 'j')
		as_json = true;

	const char *given = command_optional_argument(&command_report, argc, argv);

	if (!given && !command_output_dir(output_dir))
		return STATUS_FAILED;
	return report_newest(given ? given : output_dir, as_json);
}

const struct command command_report = {
	.name = "report",
	.arguments = "[--json] [RUN]",
	.purpose = "Explain a recorded run: what made it stutter, and what to do",
	.help = "Explains a recorded run: what made it stutter, and what can be done about it.\n\n"
			"RUN is a recording's folder, its events.jsonl, or a folder above it, of which\n"
			"the newest recording is taken. The default is the option output_dir.\n\n"
			"  --json    Print one JSON object, with every slow frame\n",
	.run = run,
};
