#include <inttypes.h>
#include <math.h>

#include "cli/command.h"
#include "cli/html.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/report_frames.h"
#include "cli/report_zone.h"
#include "cli/trace.h"
#include "recording/numeral.h"

#define FRAME_NUMBER_MAX 1e15

struct request {
	bool as_json, has_range, all_zones;
	struct range range;
	const char *html_path, *trace_path, *zone;
	uint64_t frame; /* 0 for none. */
};

static double parse_seconds(const char *argument)
{
	double seconds = numeral_parse(argument, 0);

	if (isnan(seconds) || seconds < 0)
		command_refuse(&command_report, "--from and --to take seconds since the run's start, not", argument);
	return seconds;
}

static uint64_t parse_frame(const char *argument)
{
	double number = numeral_parse(argument, ',');

	if (!(number >= 1 && number <= FRAME_NUMBER_MAX) || number != floor(number))
		command_refuse(&command_report, "--frame takes a frame's number, not", argument);
	return (uint64_t)number;
}

static void check_request(const struct request *request)
{
	bool has_other_form = request->as_json || request->html_path || request->trace_path;

	if (request->range.from_s >= request->range.to_s)
		command_refuse(&command_report, "--from must be less than --to", NULL);
	if (request->zone && !*request->zone)
		command_refuse(&command_report, "--zone takes a zone's name", NULL);
	if ((request->zone || request->all_zones) && request->has_range)
		command_refuse(&command_report, "zones are summed over the whole run, so they take no --from or --to", NULL);
	if (request->zone && request->frame)
		command_refuse(&command_report, "give --zone or --frame, not both", NULL);
	if ((request->zone || request->frame) && has_other_form)
		command_refuse(&command_report, "--zone and --frame print text; --json has every zone and slow frame", NULL);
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
		{ "zone", required_argument, NULL, 'z' },
		{ "all-zones", no_argument, NULL, 'a' },
		{ "frame", required_argument, NULL, 'n' },
		{ 0 },
	};
	struct request request = { .range = { -INFINITY, INFINITY } };

	for (int option; (option = command_next_option(&command_report, argc, argv, ":h", options)) != -1;) {
		request.as_json |= option == 'j';
		request.has_range |= option == 'f' || option == 't';
		request.all_zones |= option == 'a';
		if (option == 'z')
			request.zone = optarg;
		else if (option == 'n')
			request.frame = parse_frame(optarg);
		else if (option == 'm')
			request.html_path = optarg;
		else if (option == 'r')
			request.trace_path = optarg;
		else if (option == 'f')
			request.range.from_s = parse_seconds(optarg);
		else if (option == 't')
			request.range.to_s = parse_seconds(optarg);
	}
	check_request(&request);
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
	if (request->zone)
		done = report_zone_print(stdout, subject, request->zone);
	else if (request->frame)
		done = report_frames_print_one(stdout, subject, request->frame);
	else if (!request->as_json && !request->html_path && !request->trace_path)
		report_print_text(stdout, subject, request->all_zones);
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
	.arguments = "[OPTION]... [RUN]",
	.purpose = "Explain a recorded run: what made it stutter, and what to do",
	.help = "Explains a recorded run: what made it stutter, and what can be done about it.\n\n"
			"RUN is a recording's folder, its events.jsonl, a capture's folder, a frame log\n"
			"of Culprit, MangoHud or PresentMon, or a folder above recordings, of which the\n"
			"newest is taken. The default is the option output_dir.\n\n"
			"  --json          Print one JSON object, with every slow frame\n"
			"  --html FILE     Write a page with a timeline, which needs no network\n"
			"  --trace FILE    Write a trace that Perfetto opens\n"
			"  --from S        Leave out the frames that end before S seconds\n"
			"  --to S          Leave out the frames that end after S seconds\n"
			"  --all-zones     List every zone, not only the heaviest\n"
			"  --zone NAME     Print one GPU or CPU zone in full; * stands for any text\n"
			"  --frame N       Print one slow frame in full\n",
	.run = run,
};
