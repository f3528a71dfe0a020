#include <inttypes.h>
#include <math.h>

#include "cli/command.h"
#include "cli/html.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/trace.h"
#include "recording/numeral.h"

struct request {
	bool as_json, has_range;
	struct range range;
	const char *html_path, *trace_path;
};

static double parse_seconds(const char *argument)
{
	double seconds = numeral_parse(argument, 0);

	if (isnan(seconds) || seconds < 0)
		command_refuse(&command_report, "--from and --to take seconds since the run's start, not", argument);
	return seconds;
}

static struct request parse_request(int argc, char **argv)
{
	static const struct option options[] = {
		OPTION_HELP,
		{ "json", no_argument, NULL, 'j' },
		{ "html", required_argument, NULL, 'm' },
		{ "trace", required_argument, NULL, 'r' },
		{ "from", required_argument, NULL, 'f' },
		{ "to", required_argument, NULL, 't' },
		{ 0 },
	};
	struct request request = { .range = { -INFINITY, INFINITY } };

	for (int option; (option = command_next_option(&command_report, argc, argv, ":h", options)) != -1;) {
		request.as_json |= option == 'j';
		request.has_range |= option == 'f' || option == 't';
		if (option == 'm')
			request.html_path = optarg;
		else if (option == 'r')
			request.trace_path = optarg;
		else if (option == 'f')
			request.range.from_s = parse_seconds(optarg);
		else if (option == 't')
			request.range.to_s = parse_seconds(optarg);
	}
	if (request.range.from_s >= request.range.to_s)
		command_refuse(&command_report, "--from must be less than --to", NULL);
	return request;
}

static bool write_file(const char *path, bool (*write)(FILE *, const struct subject *), const struct subject *subject)
{
	struct output output;

	return !path || (output_open(&output, path, subject, 1) && output_close(&output, write(output.stream, subject)));
}

static bool report(const struct subject *subject, const struct request *request)
{
	struct damage damage = subject->digest->damage;
	bool done = write_file(request->html_path, html_write_report, subject) &&
	            write_file(request->trace_path, trace_write, subject);

	if (done && request->as_json && !report_print_json(stdout, subject)) {
		log_problem("%s can no longer be read", subject->path);
		done = false;
	}
	if (!request->as_json && !request->html_path && !request->trace_path)
		report_print_text(stdout, subject);
	fflush(stdout); /* So that a warning comes last, where it is seen. */
	if (damage.lines > 0)
		log_problem("skipped %" PRIu64 " damaged line%s of " EVENTS_FILE ", from line %" PRIu64
		            "; some events may be missing",
		            damage.lines, damage.lines == 1 ? "" : "s", damage.first_line);
	return done;
}

static int run(int argc, char **argv)
{
	struct request request = parse_request(argc, argv);
	const char *given = command_optional_argument(&command_report, argc, argv);
	char output_dir[PATH_MAX], buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	struct subject subject;

	if (!given && !command_output_dir(output_dir))
		return STATUS_FAILED;

	bool done = subject_load(&subject, given ? given : output_dir, request.has_range ? &request.range : NULL, &problem);

	if (done)
		done = report(&subject, &request);
	else
		log_problem("%s", buffer);
	subject_finish(&subject);
	return done ? STATUS_DONE : STATUS_FAILED;
}

const struct command command_report = {
	.name = "report",
	.arguments = "[--json] [--html FILE] [--trace FILE] [--from S] [--to S] [RUN]",
	.purpose = "Explain a recorded run: what made it stutter, and what to do",
	.help = "Explains a recorded run: what made it stutter, and what can be done about it.\n\n"
			"RUN is a recording's folder, its events.jsonl, a capture's folder, a frame log\n"
			"of Culprit, MangoHud or PresentMon, or a folder above recordings, of which the\n"
			"newest is taken. The default is the option output_dir.\n\n"
			"  --json          Print one JSON object, with every slow frame\n"
			"  --html FILE     Write a page with a timeline, which needs no network\n"
			"  --trace FILE    Write a trace that Perfetto opens\n"
			"  --from S        Leave out the frames that end before S seconds\n"
			"  --to S          Leave out the frames that end after S seconds\n",
	.run = run,
};
