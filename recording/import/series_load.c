#include "recording/import/series_load.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/macros.h"
#include "recording/flight.h"
#include "recording/format.h"
#include "recording/import/series_judge.h"
#include "recording/import/series_log.h"

static bool finish_loading(struct series *series, bool read, struct text *problem)
{
	if (read && series_judge(series))
		return true;
	if (read)
		text_add(problem, "out of memory");
	series_finish(series);
	return false;
}

static size_t count_frames(const struct series *series, uint8_t cause)
{
	size_t count = 0;

	for (size_t i = 0; i < series->count; i++)
		count += series->causes[i] == cause;
	return count;
}

static void note_lost_causes(struct series *series)
{
	size_t used = strlen(series->caveat);

	series->lost_causes = true;
	text_print(series->caveat + used, sizeof(series->caveat) - used,
	           "%sThe log's column of causes names none, so slow frames were found by their length.",
	           used > 0 ? " " : "");
}

/* Inside a recording, a frames.csv without causes had no slow frame. A log given `alone` may have been edited. */
static bool load_log(struct series *series, const char *path, bool alone, struct text *problem)
{
	char buffer[512];
	struct text ending = TEXT_ON(buffer);
	bool read = series_log_read(series, path, &ending);

	if (!read) {
		text_add_plain(problem, path);
		text_add(problem, buffer);
	}

	bool names_none = read && (alone || series->source != SERIES_FRAMES_CSV) &&
	                  count_frames(series, SERIES_NOT_SLOW) + count_frames(series, SERIES_UNJUDGED) == series->count;

	if (names_none)
		memset(series->causes, SERIES_UNJUDGED, series->count);
	if (!finish_loading(series, read, problem))
		return false;
	if (names_none && series->source == SERIES_FRAMES_CSV && count_frames(series, CAUSE_UNATTRIBUTED) > 0)
		note_lost_causes(series);
	return true;
}

static bool load_flight(struct series *series, const char *path, struct text *problem)
{
	struct frame_record *records = calloc(FLIGHT_FRAMES_MAX, sizeof(*records));

	series->source = SERIES_FLIGHT_RECORDER;
	series->frames = calloc(FLIGHT_FRAMES_MAX, sizeof(*series->frames));
	series->causes = malloc(FLIGHT_FRAMES_MAX);
	if (!records || !series->frames || !series->causes)
		text_add(problem, "out of memory");
	else
		series->count = flight_read(path, records, problem);
	for (size_t i = 0; records && i < series->count; i++) {
		const struct frame_record *record = &records[i];

		series_set_number(series, i, record->frame);
		series->causes[i] = record->slow ? record->cause : SERIES_NOT_SLOW;
		series->frames[i] = (struct series_frame){
			.t_s = ns_to_s(record->t_ns),
			.ms = (float)ns_to_ms(MAX(record->length_ns, 1)),
			.gpu_ms = record->gpu_ns >= 0 ? (float)ns_to_ms(record->gpu_ns) : NAN,
		};
	}
	free(records);
	return finish_loading(series, series->count > 0, problem);
}

static bool has_file(char path[PATH_MAX], const char *folder, const char *name)
{
	return text_print(path, PATH_MAX, "%s/%s", folder, name) && access(path, F_OK) == 0;
}

bool series_is_in(const char *folder)
{
	char path[PATH_MAX];

	return has_file(path, folder, FRAMES_FILE) || has_file(path, folder, FLIGHT_FILE);
}

static bool load_folder(struct series *series, const char *folder, struct text *problem)
{
	char path[PATH_MAX], buffer[sizeof(series->caveat)];
	struct text csv_problem = TEXT_ON(buffer);

	if (has_file(path, folder, FRAMES_FILE) && load_log(series, path, false, &csv_problem))
		return true;
	if (!has_file(path, folder, FLIGHT_FILE)) {
		if (csv_problem.length == 0) {
			text_add_plain(problem, folder);
			text_add(problem, " has neither " FRAMES_FILE " nor " FLIGHT_FILE ", so its single frames are not known");
		}
		text_add(problem, buffer);
		return false;
	}
	if (csv_problem.length > 0)
		text_add(&csv_problem, ".");
	memcpy(series->caveat, buffer, csv_problem.length + 1);
	return load_flight(series, path, problem);
}

bool series_load(struct series *series, const char *path, struct text *problem)
{
	struct stat status;

	*series = (struct series){ 0 };
	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		return load_folder(series, path, problem);
	if (strcmp(basename(path), FLIGHT_FILE) == 0)
		return load_flight(series, path, problem);
	return load_log(series, path, true, problem);
}
