#include <math.h>
#include <string.h>

#include "cli/commands/command.h"
#include "cli/html/html.h"
#include "cli/model/comparison.h"
#include "cli/output.h"
#include "cli/redact.h"
#include "cli/report.h"
#include "recording/import/numeral.h"

/* What getopt gives for an argument that is no option, when it is to keep their order. */
#define OPTION_RUN 1

struct request {
	const char *runs[COMPARISON_RUNS_MAX];
	size_t run_count, first_group_count;
	bool as_json;
	const char *html_path;
	double limit_percent; /* NAN if there is none. */
};

static double parse_percent(const char *argument)
{
	char buffer[64];
	struct text numeral = TEXT_ON(buffer);
	size_t length = strlen(argument);

	text_add_bytes(&numeral, argument, length - (length > 0 && argument[length - 1] == '%'));

	double percent = numeral_parse(buffer, 0);

	if (numeral.cut || isnan(percent) || percent < 0)
		command_refuse(&command_compare, "--fail-over takes a percentage of 0 or more, not", argument);
	return percent;
}

static void add_run(struct request *request, const char *run)
{
	if (request->run_count == COMPARISON_RUNS_MAX)
		command_refuse(&command_compare, "the limit is 64 runs, and one more is", run);
	request->runs[request->run_count++] = run;
}

static void end_first_group(struct request *request)
{
	if (request->run_count == 0 || request->first_group_count > 0)
		command_refuse(&command_compare, "--vs comes once, between two groups of runs", NULL);
	request->first_group_count = request->run_count;
}

static void parse_request(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		OPTION_HELP,
		OPTION_NO_REDACT,
		{ "vs", no_argument, NULL, 'v' },
		{ "json", no_argument, NULL, 'j' },
		{ "html", required_argument, NULL, 'm' },
		{ "fail-over", required_argument, NULL, 'f' },
		{ 0 },
	};

	for (int option; (option = command_next_option(&command_compare, argc, argv, "-:h", options)) != -1;) {
		request->as_json |= option == 'j';
		if (option == OPTION_RUN)
			add_run(request, optarg);
		else if (option == 'v')
			end_first_group(request);
		else if (option == 'm')
			request->html_path = optarg;
		else if (option == 'f')
			request->limit_percent = parse_percent(optarg);
	}
	while (optind < argc)
		add_run(request, argv[optind++]);
	if (request->first_group_count > 0 && request->first_group_count == request->run_count)
		command_refuse(&command_compare, "a run must follow --vs", NULL);
	if (request->run_count < 2)
		command_refuse(&command_compare, "name two runs or more", NULL);
}

static bool compare(struct comparison *comparison, const struct request *request)
{
	char buffer[LOG_LINE_BYTES];
	struct text findings = TEXT_ON(buffer);
	bool missed =
		!isnan(request->limit_percent) && comparison_check_limit(comparison, request->limit_percent, &findings);
	struct output output;

	if (request->html_path && !(output_open(&output, request->html_path, comparison->runs, comparison->run_count) &&
	                            output_close(&output, html_write_comparison(output.stream, comparison))))
		return false;
	if (request->as_json) {
		redact_print(comparison->report, stdout, REPORT_JSON_FLAGS);
		fputc('\n', stdout);
	} else {
		comparison_print_text(stdout, comparison);
	}
	fflush(stdout); /* So that a missed limit comes last, where it is seen. */
	if (missed)
		log_problem("%s", buffer);
	return !missed;
}

static int run(int argc, char **argv)
{
	struct request request = { .limit_percent = NAN };
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	struct comparison comparison;

	parse_request(&request, argc, argv);

	bool done = comparison_load(&comparison, request.runs, request.run_count, request.first_group_count, &problem);

	if (done)
		done = compare(&comparison, &request);
	else
		log_problem("%s", buffer);
	comparison_finish(&comparison);
	return done ? STATUS_DONE : STATUS_FAILED;
}

const struct command command_compare = {
	.name = "compare",
	.arguments = "RUN... [--vs RUN...] [OPTION]...",
	.purpose = "Compare runs, and say which differences are sure",
	.help = "Measures each later run against the first, with 95% confidence intervals.\n"
			"A RUN is anything that `culprit report` takes.\n\n"
			"  --vs                   Part two groups of repeated runs\n"
			"  --json                 Print one JSON object\n"
			"  --html FILE            Also write a page with overlaid plots\n"
			"  --no-redact            Keep user and host names, and the home folder's path\n"
			"  --fail-over PERCENT    Exit with 1 if a later run's mean or p99 frame time is\n"
			"                         surely that much worse than the first's\n",
	.run = run,
};
