#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/commands/shared_flags.h"
#include "cli/csv.h"
#include "cli/html/html.h"
#include "cli/model/run_loader.h"
#include "cli/output.h"
#include "cli/profile/folded.h"
#include "cli/profile/profile_findings.h"
#include "cli/redact.h"
#include "cli/report.h"
#include "cli/text/report_sections.h"
#include "cli/trace/trace.h"

struct request {
	bool as_json, all_zones, lists_functions, charges_inlined, omits_code;
	bool lacks_frames;      /* The requested range has samples, but no frames. */
	const char *shown_path; /* The path to print instead of the loaded one, or NULL. */
	const char *run, *html_path, *trace_path, *csv_path, *folded_path, *function;
	struct selection selection;
	struct annotation_options annotation;
};

static bool has_other_form(const struct request *request)
{
	return request->as_json || request->html_path || request->trace_path || request->csv_path || request->folded_path;
}

/* Returns true if only samples can answer the request. --zone, --frame and a range also work without samples. */
static bool is_about_samples(const struct request *request)
{
	const struct selection *selection = &request->selection;

	return request->lacks_frames || request->lists_functions || request->function || request->folded_path ||
	       selection->only_slow || selection->thread || selection->segment;
}

/* Returns why the request's combination of flags needs samples, or NULL if it does not. */
static const char *refusal_without_samples(const struct request *request)
{
	const struct selection *selection = &request->selection;

	if (selection->zone && selection_has_range(selection))
		return "without samples, zones are summed over the whole run, so they take no --from or --to";
	if (selection->zone && selection->frame)
		return "without samples, give --zone or --frame, not both";
	if ((selection->zone || selection->frame) && has_other_form(request))
		return "without samples, --zone and --frame print text; --json has every zone and slow frame";
	return NULL;
}

static bool is_narrowed_beyond_time(const struct selection *selection)
{
	return selection->only_slow || selection->frame || selection->thread || selection->segment || selection->zone;
}

static struct request parse_request(int argc, char **argv)
{
	struct request request = { .selection = selection_of_all() };

	request.run = command_parse(&command_report, argc, argv, &request)[0];
	if (request.all_zones && selection_has_range(&request.selection))
		command_refuse("zones are summed over the whole run, so they take no --from or --to", NULL);
	if (request.omits_code && !request.html_path)
		command_refuse("--no-code goes with --html", NULL);
	if ((request.annotation.cpu || request.annotation.source_map_count > 0) &&
	    (!request.html_path || request.omits_code))
		command_refuse("--cpu and --source-map are for the code that --html shows", NULL);
	if (request.html_path && is_narrowed_beyond_time(&request.selection))
		command_refuse("frames, threads, segments and zones are chosen in the page, not with --html", NULL);
	return request;
}

static bool write_file(const char *path, bool (*write)(FILE *, const struct loaded_run *),
                       const struct loaded_run *loaded)
{
	struct output output;

	return !path || (output_open(&output, path, loaded, 1) && output_close(&output, write(output.stream, loaded)));
}

static bool write_page(const struct loaded_run *loaded, const struct request *request)
{
	const struct annotation_options *code = request->omits_code ? NULL : &request->annotation;
	const char *path = request->html_path, *held = NULL;
	struct output output;
	bool done = !path || (output_open(&output, path, loaded, 1) &&
	                      output_close(&output, html_write_report(output.stream, loaded, code, &held)));

	if (done && held)
		log_problem("%s holds %s of the game's hottest functions; --no-code leaves that out", path, held);
	return done;
}

static void learn_names(const struct loaded_run *loaded)
{
	char buffer[PATH_MAX];
	struct text path = TEXT_ON(buffer);

	text_format(&path, "%s/" EVENTS_FILE, loaded->events);
	if (loaded->events[0])
		redact_learn_file(access(buffer, F_OK) == 0 ? buffer : loaded->events);
}

static bool print_text(const struct loaded_run *loaded, const struct request *request)
{
	const struct selection *selection = &request->selection;
	const struct profile *profile = loaded->profile;
	struct page page = page_on(stdout);

	if (request->function) {
		report_profile_print_function(stdout, loaded);
	} else if (is_about_samples(request) || refusal_without_samples(request) ||
	           (profile && selection->frame && profile->slow_frames == 0)) {
		report_profile_print(stdout, loaded);
	} else if (selection->zone || selection->frame) {
		if (selection->zone ? !report_zone_print(stdout, loaded, selection->zone)
		                    : !report_frames_print_one(stdout, loaded, selection->frame))
			return false;
		if (profile)
			report_profile_sections(&page, loaded);
	} else {
		report_print_text(stdout, loaded, request->all_zones);
	}
	return true;
}

static bool report(const struct loaded_run *loaded, const struct request *request)
{
	struct damage damage = loaded->summary->damage;

	if (has_other_form(request))
		learn_names(loaded);

	bool done = write_page(loaded, request) && write_file(request->trace_path, trace_write, loaded) &&
	            write_file(request->folded_path, folded_write, loaded) &&
	            (!request->csv_path || csv_export(request->csv_path, loaded));

	if (done && request->as_json && request->lacks_frames) {
		report_print_samples_json(stdout, loaded);
	} else if (done && request->as_json && !report_print_json(stdout, loaded)) {
		log_problem("%s can no longer be read", loaded->path);
		done = false;
	}
	if (!has_other_form(request))
		done = print_text(loaded, request);
	fflush(stdout); /* Warnings must come last, where the user sees them. */
	if (request->lacks_frames)
		log_problem("no single frames were kept in that range, so only its samples are reported; the option `record` "
		            "keeps them all");
	if (loaded->profile)
		profile_warn(loaded->profile);
	if (damage.lines > 0)
		log_problem("skipped %" PRIu64 " damaged line%s of " EVENTS_FILE ", from line %" PRIu64
		            "; some events may be missing",
		            damage.lines, damage.lines == 1 ? "" : "s", damage.first_line);
	return done;
}

/* If the run has no samples and the request needs none, leaves `loaded->profile` NULL and returns true. */
static bool open_profile(struct loaded_run *loaded, const struct request *request, struct text *problem)
{
	loaded->profile = profile_open(loaded, &request->selection, problem);
	if (!loaded->profile) {
		int error = errno;
		const char *refusal = refusal_without_samples(request);

		if (is_about_samples(request) || (refusal && error != ENOENT))
			return false;
		if (refusal)
			command_refuse(refusal, NULL);
		if (error != ENOENT && error != ESRCH)
			log_problem("%s", problem->data);
		return true;
	}
	loaded->profile->charges_inlined = request->charges_inlined;
	report_add_profile(loaded);
	if (!request->function)
		return true;

	uint32_t function = profile_find_function(loaded->profile, request->function, problem);

	if (function)
		json_object_set_new(loaded->report, "function", findings_pack_relatives(loaded->profile, function));
	return function != 0;
}

/* Samples may cover a range in which no frames were kept. The report then has only the samples. */
static bool load_samples_alone(struct loaded_run *loaded, const char *path, struct request *request)
{
	char buffer[LOG_LINE_BYTES];
	struct text ignored = TEXT_ON(buffer);
	struct samples_cursor cursor = { 0 };

	run_loader_finish(loaded);
	if (!run_loader_load(loaded, path, NULL, &ignored) || request->html_path || request->trace_path ||
	    request->csv_path)
		return false;

	struct profile *profile = profile_open(loaded, &(struct selection){ .range = request->selection.range }, &ignored);
	bool has_some = profile && profile_next(profile, &cursor);

	profile_close(profile);
	request->lacks_frames = true;
	return has_some;
}

static int report_on(struct request request)
{
	const struct range *range = selection_has_range(&request.selection) ? &request.selection.range : NULL;
	char output_dir[PATH_MAX], buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	struct loaded_run loaded;

	if (!request.run && !command_output_dir(output_dir))
		return STATUS_FAILED;

	const char *path = request.run ? request.run : output_dir;
	bool done = run_loader_load(&loaded, path, range, &problem);

	if (!done && range && load_samples_alone(&loaded, path, &request)) {
		problem = TEXT_ON(buffer);
		done = true;
	}
	if (done && request.shown_path) {
		TEXT_COPY_PLAIN(loaded.path, request.shown_path);
		json_object_set_new(loaded.report, "path", json_string(loaded.path));
	}
	if (done && open_profile(&loaded, &request, &problem)) {
		done = report(&loaded, &request);
	} else {
		log_problem("%s", buffer);
		done = false;
	}
	profile_close(loaded.profile);
	run_loader_finish(&loaded);
	return done ? STATUS_DONE : STATUS_FAILED;
}

int command_report_on(const char *folder, const char *shown_path, bool as_json)
{
	return report_on((struct request){
		.as_json = as_json, .shown_path = shown_path, .run = folder, .selection = selection_of_all() });
}

static int run(int argc, char **argv)
{
	return report_on(parse_request(argc, argv));
}

#define WRITES_FILE(member) .completes = COMPLETES_FILE, FLAG_STORES(struct request, member)

static const struct flag flags[] = {
	{ "json", NULL, "Print one JSON object, with every slow frame", FLAG_STORES(struct request, as_json) },
	{ "html", "FILE", "Write a page with a timeline, which needs no network", WRITES_FILE(html_path) },
	{ "trace", "FILE", "Write a trace that Perfetto opens", WRITES_FILE(trace_path) },
	{ "csv", "FILE", "Write the frames for the tools that read MangoHud's logs", WRITES_FILE(csv_path) },
	{ "all-zones", NULL, "List every zone, not only the heaviest", FLAG_STORES(struct request, all_zones) },
	{ 0 },
};

static const struct flag profile_flags[] = {
	{ "functions", NULL, "Print the functions and locks at length, and nothing else",
	  FLAG_STORES(struct request, lists_functions) },
	{ "function", "NAME", "Print one function's callers and callees", .takes = "a function's name",
	  FLAG_STORES(struct request, function) },
	{ "inlined", NULL, "Let an inlined function keep its own samples", FLAG_STORES(struct request, charges_inlined) },
	{ "folded", "FILE", "Write folded stacks, for flame graph tools", WRITES_FILE(folded_path) },
	{ 0 },
};

static const struct flag page_flags[] = {
	{ "no-code", NULL, "Leave out the game's source and assembly", FLAG_STORES(struct request, omits_code) },
	{ 0 },
};

const struct command command_report = {
	.name = "report",
	.usage = "[OPTION]... [RUN]",
	.summary = "Explain a recorded run: what made it stutter, and what to do",
	.description = {
		"Explains a recorded run: what made it stutter, and what can be done about it.",
		"RUN is a recording's folder, its events.jsonl, a capture's folder, a frame log of Culprit, MangoHud or "
		"PresentMon, or a folder above recordings, of which the newest is taken. The default is the option output_dir.",
	},
	.groups = {
		{ .flags = flags },
		{ .flags = redaction_flags },
		{ "For a run that was recorded with the option profile:", .flags = profile_flags },
		{ "For such a run's page:", .flags = page_flags },
		{ .flags = annotation_flags, .offset = offsetof(struct request, annotation) },
		{ "These narrow the samples. With or without samples, --from and --to narrow the whole report, --frame prints "
		  "a slow frame in full, and --zone a GPU or CPU zone.",
		  selection_flags, offsetof(struct request, selection) },
	},
	.operands_max = 1,
	.completes = COMPLETES_FILE,
	.run = run,
};
