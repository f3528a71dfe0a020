#include "cli/model/run_loader.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/report.h"
#include "recording/import/series_load.h"
#include "recording/read/catalog.h"

/* Cuts the last name off the path, and returns that name. */
static const char *cut_last_name(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash)
		return "";
	*slash = '\0';
	return slash + 1;
}

/* A capture uses the events of the recording above it. If it was copied out of that, it has only frames. */
static void locate_capture(struct loaded_run *loaded, const char *folder)
{
	char above[PATH_MAX];

	TEXT_PRINT(loaded->path, "%s", folder);
	TEXT_PRINT(loaded->folder, "%s", folder);
	loaded->is_part = true;
	if (realpath(folder, above) && *cut_last_name(above) && strcmp(cut_last_name(above), CAPTURES_FOLDER) == 0 &&
	    catalog_has_file(above, EVENTS_FILE))
		TEXT_PRINT(loaded->events, "%s", above);
}

static bool locate_newest(struct loaded_run *loaded, const char *top, struct text *problem)
{
	struct catalog catalog;
	int error = catalog_init(&catalog, top) ? 0 : errno;

	if (error != 0 && error != ENOENT) {
		text_format(problem, "cannot search %s: %s", top, strerror(error));
	} else if (catalog.count > 0) {
		TEXT_PRINT(loaded->path, "%s", catalog_newest(&catalog));
		TEXT_PRINT(loaded->folder, "%s", loaded->path);
		TEXT_PRINT(loaded->events, "%s", loaded->path);
	} else if (series_is_in(top)) {
		locate_capture(loaded, top);
	} else {
		text_format(problem, "there is no recording in %s%s; `culprit run -- GAME` makes one", top,
		            error == ENOENT ? ", which does not exist" : "");
	}
	catalog_finish(&catalog);
	return loaded->path[0] != '\0';
}

static bool looks_like_events(const char *path)
{
	const char *ending = strrchr(path, '.');
	char head[64] = { 0 };
	FILE *file = reader_open_regular(path);

	if (file) {
		head[fread(head, 1, sizeof(head) - 1, file)] = '\0';
		fclose(file);
	}
	return head[strspn(head, "\xEF\xBB\xBF \t\r\n")] == '{' || (ending && strcmp(ending, ".jsonl") == 0);
}

static void locate_file(struct loaded_run *loaded, const char *path)
{
	TEXT_PRINT(loaded->path, "%s", path);
	loaded->is_part = !looks_like_events(path);
	if (loaded->is_part)
		return;
	TEXT_PRINT(loaded->events, "%s", path);
	/* A renamed events file has probably left its recording, so the files beside it are not read. */
	if (strcmp(basename(path), EVENTS_FILE) == 0 && realpath(path, loaded->folder))
		cut_last_name(loaded->folder);
	else
		loaded->folder[0] = '\0';
}

/* The flight recorder may cover a range that frames.csv lacks, because recording stopped or the disk filled. */
static bool load_range_from_flight(struct loaded_run *loaded)
{
	char path[PATH_MAX + sizeof(FLIGHT_FILE)];

	TEXT_PRINT(path, "%s/" FLIGHT_FILE, loaded->folder);
	series_finish(&loaded->series);
	if (loaded->folder[0] && series_load(&loaded->series, path, TEXT_DISCARDED))
		series_crop(&loaded->series, loaded->range.from_s, loaded->range.to_s);
	return loaded->series.count > 0;
}

static bool load_frames(struct loaded_run *loaded, struct text *problem)
{
	struct series *series = &loaded->series;
	char buffer[sizeof(series->caveat)];
	struct text reason = TEXT_ON(buffer);

	if (loaded->events[0] && !loaded->folder[0])
		text_format(&reason, "%s holds events alone; single frames are in the recording's folder", loaded->path);
	else
		series_load(series, loaded->folder[0] ? loaded->folder : loaded->path, loaded->is_part ? problem : &reason);
	if (series->count == 0) {
		if (loaded->is_part)
			text_add(problem, buffer);
		return !loaded->is_part;
	}

	double first_s = series_start_s(series), last_s = series->frames[series->count - 1].t_s;

	series_crop(series, loaded->range.from_s, loaded->range.to_s);

	const char *source = series_source_words(series->source);

	if (series->count == 0 && !(series->source == SERIES_FRAMES_CSV && load_range_from_flight(loaded)))
		text_format(problem, "no frame ends in that range; the frames in %s run from %.1f s to %.1f s", source, first_s,
		            last_s);
	return series->count > 0;
}

static bool load_summary(struct loaded_run *loaded, struct text *problem)
{
	struct series *series = &loaded->series;
	struct run_summary_part part = { series, loaded->range.from_s, loaded->range.to_s, loaded->is_range };

	if (loaded->is_part) {
		part.from_s = fmax(part.from_s, series_start_s(series));
		part.to_s = fmin(part.to_s, series->frames[series->count - 1].t_s + 1);
	}
	loaded->summary = loaded->events[0] ? run_summary_create(loaded->events, loaded->is_part ? &part : NULL, problem)
	                                    : run_summary_create_imported(series, problem);
	if (loaded->summary && !loaded->is_part)
		run_summary_mark_frames(loaded->summary, series);
	return loaded->summary != NULL;
}

static void set_label(struct loaded_run *loaded)
{
	struct text label = TEXT_ON(loaded->label);
	const char *game = loaded->summary->run.game;
	char real[PATH_MAX];

	if (!loaded->folder[0] || !realpath(loaded->folder, real)) {
		text_add_plain(&label, basename(loaded->path));
		return;
	}

	const char *name = cut_last_name(real);

	text_format(&label, "%s%s%s", game, *game ? " " : "",
	            strcmp(cut_last_name(real), CAPTURES_FOLDER) == 0 ? "capture " : "");
	text_add_plain(&label, name);
}

/* The `path` in a report's JSON may begin with "~", which a shell does not expand in a variable. */
static const char *expand_home(const char *run, char buffer[PATH_MAX])
{
	const char *home = getenv("HOME");
	struct text path = text_on(buffer, PATH_MAX);

	if (!home || run[0] != '~' || (run[1] && run[1] != '/') || access(run, F_OK) == 0)
		return run;
	text_format(&path, "%s%s", home, run + 1);
	return buffer;
}

bool run_loader_load(struct loaded_run *loaded, const char *run, const struct range *range, struct text *problem)
{
	char expanded[PATH_MAX];
	struct stat status;

	run = expand_home(run, expanded);
	*loaded = (struct loaded_run){ .range = range ? *range : (struct range){ -INFINITY, INFINITY } };
	if (strcmp(basename(run), OBSERVATIONS_FILE) == 0) {
		text_format(problem, "%s is for `culprit replay`, whose --keep makes a recording of it", run);
		return false;
	}
	if (stat(run, &status) == 0 && !S_ISDIR(status.st_mode))
		locate_file(loaded, run);
	else if (!locate_newest(loaded, run, problem))
		return false;
	loaded->is_range = range != NULL;
	loaded->is_part |= loaded->is_range;
	if (!load_frames(loaded, problem) || !load_summary(loaded, problem))
		return false;
	set_label(loaded);
	loaded->report = report_pack(loaded);
	if (!loaded->report)
		text_add(problem, "out of memory");
	return loaded->report != NULL;
}

void run_loader_finish(struct loaded_run *loaded)
{
	json_decref(loaded->report);
	series_finish(&loaded->series);
	run_summary_destroy(loaded->summary);
}
