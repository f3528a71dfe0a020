#include <string.h>

#include "base/log.h"
#include "cli/annotate/annotation.h"
#include "cli/annotate/view.h"
#include "cli/commands/command.h"
#include "cli/model/run_loader.h"
#include "cli/profile/allocation.h"
#include "cli/redact.h"
#include "cli/report.h"

struct request {
	const char *function, *run;
	bool as_json;
	struct selection selection;
	struct annotation_options annotation;
	struct view_options view;
};

static void parse_request(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		OPTION_HELP,
		OPTION_NO_REDACT,
		SELECTION_OPTIONS,
		ANNOTATION_OPTIONS,
		{ "source", no_argument, NULL, 's' },
		{ "asm", no_argument, NULL, 'a' },
		{ "side-by-side", no_argument, NULL, 'b' },
		{ "callees", no_argument, NULL, 'c' },
		{ "all", no_argument, NULL, 'l' },
		{ "att", no_argument, NULL, 't' },
		{ "json", no_argument, NULL, 'j' },
		{ 0 },
	};
	struct view_options *view = &request->view;

	for (int option; (option = command_next_option(&command_annotate, argc, argv, ":h", options)) != -1;) {
		if (selection_take_option(&request->selection, &command_annotate, option, optarg))
			continue;
		view->with_source |= option == 's';
		view->with_assembly |= option == 'a';
		view->side_by_side |= option == 'b';
		view->with_callees |= option == 'c';
		view->shows_all |= option == 'l';
		request->annotation.att_syntax |= option == 't';
		request->as_json |= option == 'j';
		annotation_take_option(&request->annotation, &command_annotate, option, optarg);
	}
	if (optind == argc || !*argv[optind])
		command_refuse(&command_annotate, "name a function; `culprit report` lists the busiest", NULL);
	if (view->side_by_side || view->with_source == view->with_assembly)
		view->with_source = view->with_assembly = true;
	request->annotation.with_timings = view->with_assembly;
	request->function = argv[optind++];
	request->run = command_optional_argument(&command_annotate, argc, argv);
}

static void print(const json_t *annotation, const struct request *request)
{
	char buffer[LOG_LINE_BYTES];
	struct text selection = TEXT_ON(buffer);

	if (request->as_json) {
		redact_print(annotation, stdout, REPORT_JSON_FLAGS);
		putchar('\n');
	} else {
		selection_describe(&selection, &request->selection);
		view_print(stdout, annotation, buffer, &request->view);
	}
	fflush(stdout); /* So that a warning comes last, where it is seen. */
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

const struct command command_annotate = {
	.name = "annotate",
	.arguments = "[OPTION]... FUNCTION [RUN]",
	.purpose = "Show where a function's time went, by line and by instruction",
	.help =
		"Shows a function's source and assembly, with each line's and instruction's share\n"
		"of its samples. The run must have been recorded with the option `profile`.\n\n"
		"FUNCTION is a name as `culprit report` gives it; a namespace may be left out.\n"
		"RUN is as for `culprit report`: by default, the newest recording.\n\n"
		"  --source         Only the source\n"
		"  --asm            Only the assembly\n"
		"  --side-by-side   Source beside assembly, as on a wide terminal\n"
		"  --callees        Count what the function calls, and show how that divides\n"
		"  --all            Do not fold the cold stretches of a long function\n"
		"  --att            AT&T's syntax, not Intel's\n" ANNOTATION_HELP "  --json           Print one JSON object\n"
		"  --no-redact      Keep user and host names, and the home folder's path\n\n" SELECTION_HELP,
	.run = run,
};
