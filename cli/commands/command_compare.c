#include <math.h>
#include <string.h>

#include "cli/commands/command.h"
#include "cli/commands/shared_flags.h"
#include "cli/html/html.h"
#include "cli/model/comparison.h"
#include "cli/output.h"
#include "cli/redact.h"
#include "cli/report.h"
#include "cli/text/phrase.h"
#include "recording/import/numeral.h"

struct request {
	const char *runs[COMPARISON_RUNS_MAX];
	size_t run_count, first_group_count;
	bool as_json;
	const char *html_path;
	double limit_percent; /* NAN if there is none. */
};

static bool take_limit(void *target, const char *argument)
{
	struct request *request = target;
	struct text numeral = EMPTY_TEXT(64);
	size_t length = strlen(argument);

	text_add_bytes(&numeral, argument, length - (length > 0 && argument[length - 1] == '%'));
	request->limit_percent = numeral_parse(numeral.data, 0);
	return !numeral.cut && request->limit_percent >= 0;
}

static void take_run(void *target, const char *run)
{
	struct request *request = target;

	if (request->run_count == COMPARISON_RUNS_MAX)
		command_refuse("the limit is 64 runs, and one more is", run);
	request->runs[request->run_count++] = run;
}

static bool take_vs(void *target, const char *argument)
{
	struct request *request = target;

	(void)argument;
	if (request->run_count == 0 || request->first_group_count > 0)
		command_refuse("--vs comes once, between two groups of runs", NULL);
	request->first_group_count = request->run_count;
	return true;
}

static void parse_request(struct request *request, int argc, char **argv)
{
	command_parse(&command_compare, argc, argv, request);
	if (request->first_group_count > 0 && request->first_group_count == request->run_count)
		command_refuse("a run must follow --vs", NULL);
	if (request->run_count < 2)
		command_refuse("name two runs or more", NULL);
}

static bool compare(struct comparison *comparison, const struct request *request)
{
	struct text findings = EMPTY_TEXT(LOG_LINE_BYTES);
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
	fflush(stdout); /* The message about a missed limit must come last, where the user sees it. */
	if (missed)
		log_problem("%s", findings.data);
	return !missed;
}

static int run(int argc, char **argv)
{
	struct request request = { .limit_percent = NAN };
	struct text problem = EMPTY_TEXT(LOG_LINE_BYTES);
	struct comparison comparison;

	parse_request(&request, argc, argv);

	bool done = comparison_load(&comparison, request.runs, request.run_count, request.first_group_count, &problem);

	if (done)
		done = compare(&comparison, &request);
	else
		log_problem("%s", problem.data);
	comparison_finish(&comparison);
	return done ? STATUS_DONE : STATUS_FAILED;
}

static const struct flag flags[] = {
	{ "vs", NULL, "Part two groups of repeated runs", .take = take_vs },
	{ "json", NULL, "Print one JSON object", FLAG_STORES(struct request, as_json) },
	{ "html", "FILE", "Also write a page with overlaid plots", .completes = COMPLETES_FILE,
	  FLAG_STORES(struct request, html_path) },
	{ "fail-over", "PERCENT",
	  "Exit with 1 if a later run's mean or p99 frame time is surely that much worse than the first's",
	  .takes = "a percentage of 0 or more", .take = take_limit },
	{ 0 },
};

const struct command command_compare = {
	.name = "compare",
	.usage = "RUN... [--vs RUN...] [OPTION]...",
	.summary = "Compare runs, and say which differences are sure",
	.description = { "Measures each later run against the first, with 95% confidence intervals. A RUN is anything that "
	                 "`culprit report` takes." },
	.groups = { { .flags = flags }, { .flags = redaction_flags } },
	.completes = COMPLETES_FILE,
	.take_operand = take_run,
	.run = run,
};
