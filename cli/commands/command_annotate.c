#include <string.h>

#include "base/log.h"
#include "cli/annotate/annotation.h"
#include "cli/annotate/view.h"
#include "cli/commands/command.h"
#include "cli/commands/shared_flags.h"
#include "cli/model/run_loader.h"
#include "cli/profile/allocation.h"
#include "cli/redact.h"
#include "cli/report.h"
#include "cli/text/phrase.h"

struct request {
	const char *function, *run;
	bool as_json;
	struct selection selection;
	struct annotation_options annotation;
	struct view_options view;
};

static void parse_request(struct request *request, int argc, char **argv)
{
	char **operands = command_parse(&command_annotate, argc, argv, request);
	struct view_options *view = &request->view;

	if (!operands[0] || !*operands[0])
		command_refuse("name a function; `culprit report` lists the busiest", NULL);
	if (view->side_by_side || view->with_source == view->with_assembly)
		view->with_source = view->with_assembly = true;
	request->annotation.with_timings = view->with_assembly;
	request->function = operands[0];
	request->run = operands[1];
}

static void print(const json_t *annotation, const struct request *request)
{
	if (request->as_json) {
		redact_print(annotation, stdout, REPORT_JSON_FLAGS);
		putchar('\n');
	} else {
		view_print(stdout, annotation, PHRASE(selection_describe, &request->selection), &request->view);
	}
	fflush(stdout); /* Warnings must come last, where the user sees them. */
}

/* Names have no parameters, so "World::step(float) const" is looked up as "World::step". */
static uint32_t find_function(const struct profile *profile, const char *typed, struct text *problem)
{
	char *name = memory_copy(typed), *at = strrchr(name, ')');

	if (at && !strpbrk(at, ":>}@")) {
		for (int depth = 1; depth > 0 && at > name;) {
			at--;
			depth += (*at == ')') - (*at == '(');
		}

		size_t length = at - name, word = strlen("operator");

		if (length > 0 && (length < word || strncmp(at - word, "operator()", word + 2) != 0))
			*at = '\0';
	}

	uint32_t function = profile_find_function(profile, name, problem);

	free(name);
	return function;
}

static bool annotate(const struct loaded_run *loaded, const struct request *request, struct text *problem)
{
	struct profile *profile = profile_open(loaded, &request->selection, problem);
	uint32_t function = profile ? find_function(profile, request->function, problem) : 0;
	struct cost *stacks = function ? cost_of_stacks(profile) : NULL;
	json_t *annotation = function ? annotation_create(profile, stacks, function, &request->annotation, problem) : NULL;
	bool done = annotation != NULL;

	if (done)
		print(annotation, request);
	/* A function that is not found may lie in a file that has changed. */
	if (profile && (done || !function))
		profile_warn(profile);
	json_decref(annotation);
	free(stacks);
	profile_close(profile);
	return done;
}

static int run(int argc, char **argv)
{
	struct request request = { .selection = selection_of_all() };
	char output_dir[PATH_MAX], buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	struct loaded_run loaded;

	parse_request(&request, argc, argv);
	if (!request.run && !command_output_dir(output_dir))
		return STATUS_FAILED;

	bool done = run_loader_load(&loaded, request.run ? request.run : output_dir, NULL, &problem) &&
	            annotate(&loaded, &request, &problem);

	if (!done)
		log_problem("%s", buffer);
	run_loader_finish(&loaded);
	return done ? STATUS_DONE : STATUS_FAILED;
}

static const struct flag flags[] = {
	{ "source", NULL, "Only the source", FLAG_STORES(struct request, view.with_source) },
	{ "asm", NULL, "Only the assembly", FLAG_STORES(struct request, view.with_assembly) },
	{ "side-by-side", NULL, "Source beside assembly, as on a wide terminal",
	  FLAG_STORES(struct request, view.side_by_side) },
	{ "callees", NULL, "Count what the function calls, and show how that divides",
	  FLAG_STORES(struct request, view.with_callees) },
	{ "all", NULL, "Do not fold the cold stretches of a long function", FLAG_STORES(struct request, view.shows_all) },
	{ "att", NULL, "AT&T's syntax, not Intel's", FLAG_STORES(struct request, annotation.att_syntax) },
	{ "json", NULL, "Print one JSON object", FLAG_STORES(struct request, as_json) },
	{ 0 },
};

const struct command command_annotate = {
	.name = "annotate",
	.usage = "[OPTION]... FUNCTION [RUN]",
	.summary = "Show where a function's time went, by line and by instruction",
	.description = {
		"Shows a function's source and assembly, with each line's and instruction's share of its samples. The run "
		"must have been recorded with the option `profile`.",
		"FUNCTION is a name as `culprit report` gives it; a namespace may be left out. RUN is as for `culprit report`: "
		"by default, the newest recording.",
	},
	.groups = {
		{ .flags = flags },
		{ .flags = annotation_flags, .offset = offsetof(struct request, annotation) },
		{ .flags = redaction_flags },
		{ "These narrow the samples:", selection_flags, offsetof(struct request, selection) },
	},
	.operands_max = 2,
	.completes = COMPLETES_FILE,
	.run = run,
};
