#include "recording/import/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sorted.h"
#include "core/stats/rank.h"
#include "recording/flight.h"
#include "recording/format.h"
#include "recording/import/series_judge.h"
#include "recording/import/series_log.h"

/* Keeps a sum over all rows far from overflow. */
#define SENSOR_MS_MAX 1e5

bool series_has_causes(const struct series *series)
{
	return (series->source == SERIES_FRAMES_CSV && !series->lost_causes) || series->source == SERIES_FLIGHT_RECORDER;
}

bool series_counts(const struct series *series, size_t index)
{
	return series->causes[index] != CAUSE_STOPPED && phase_is_play(series->phases[index]);
}

bool series_is_slow(const struct series *series, size_t index)
{
	uint8_t cause = series->causes[index], phase = series->phases[index];

	return cause == CAUSE_STOPPED || (cause != SERIES_NOT_SLOW && (phase == PHASE_PLAY || phase == PHASE_FROZEN));
}

float series_lost_ms(const struct series *series, size_t index, enum cause *cause)
{
	const struct series_frame *frame = &series->frames[index];
	size_t at;

	*cause = series_is_slow(series, index) ? series->causes[index] : CAUSE_UNATTRIBUTED;
	if (series_is_slow(series, index))
		return fmaxf(frame->ms - series->usual_ms[index], 0);
	if (series->phases[index] != PHASE_SLOWDOWN)
		return 0;
	SORTED_SEARCH(at, series->slowdown_count, ns_to_s(series->slowdowns[at].t_ns) + TIME_ERROR_S >= frame->t_s);
	if (at == series->slowdown_count)
		return 0;
	*cause = parts_largest(&series->slowdowns[at].lost);
	return slowdown_loses_time(*cause) ? fmaxf(frame->ms - (float)ns_to_ms(series->slowdowns[at].usual_ns), 0) : 0;
}

size_t series_find_episode(const struct series *series, const struct episode *episode, size_t *end)
{
	size_t first;

	/* Its length leaves out any time in which the process was stopped, so that cannot tell where it began. */
	*end = series_find(series, ns_to_s(episode->t_ns) + TIME_ERROR_S);
	SORTED_SEARCH(first, *end, series_number(series, first) >= episode->first_frame);
	return first;
}

void series_unmark(struct series *series)
{
	memset(series->phases, PHASE_PLAY, series->count);
	series->slowdown_count = 0;
}

void series_mark(struct series *series, const struct episode *episode)
{
	size_t end, first = series_find_episode(series, episode, &end);

	memset(series->phases + first, episode->phase, end - first);
	if (episode->phase == PHASE_SLOWDOWN && end > first && series->slowdown_count < SERIES_SLOWDOWNS_MAX)
		series->slowdowns[series->slowdown_count++] = *episode;
}

double series_start_s(const struct series *series)
{
	return fmax(series_frame_start_s(&series->frames[0]), 0);
}

double series_length_s(const struct series *series)
{
	double ms = 0, count = (double)series->count;

	/* Each sample stands for one interval, the first too. */
	if (series->is_sampled && series->count > 1)
		return (series->frames[series->count - 1].t_s - series->frames[0].t_s) * count / (count - 1);
	for (size_t i = 0; i < series->count; i++)
		ms += series_counts(series, i) ? series->frames[i].ms : 0;
	return ms / 1000;
}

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
	struct text caveat = text_on(series->caveat + used, sizeof(series->caveat) - used);

	series->lost_causes = true;
	text_format(&caveat, "%sThe log's column of causes names none, so slow frames were found by their length.",
	            used > 0 ? " " : "");
}

/* In its recording, a frames.csv that names no cause had no slow frame. One that is `alone` may have been edited. */
static bool load_log(struct series *series, const char *path, bool alone, struct text *problem)
{
	char buffer[512];
	struct text ending = TEXT_ON(buffer);
	bool read = series_read_log(series, path, &ending);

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
	if (!records || !series->frames || !series->causes) {
		text_add(problem, "out of memory");
		free(records);
		return finish_loading(series, false, problem);
	}
	series->count = flight_read(path, records, problem);
	for (size_t i = 0; i < series->count; i++) {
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
	struct text text = text_on(path, PATH_MAX);

	text_format(&text, "%s/%s", folder, name);
	return !text.cut && access(path, F_OK) == 0;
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

void series_finish(struct series *series)
{
	free(series->frames);
	free(series->causes);
	free(series->usual_ms);
	free(series->phases);
	free(series->slowdowns);
	free(series->sensors.rows);
	memset(series, 0, sizeof(*series));
}

uint64_t series_number(const struct series *series, size_t index)
{
	size_t at = series->jump_count;

	while (at > 0 && series->jumps[at - 1].index > index)
		at--;
	return at > 0 ? series->jumps[at - 1].number + (index - series->jumps[at - 1].index) : series->first_frame + index;
}

void series_set_number(struct series *series, size_t index, uint64_t number)
{
	if (index == 0)
		series->first_frame = number;
	else if (number != series_number(series, index) && series->jump_count < SERIES_JUMPS_MAX)
		series->jumps[series->jump_count++] = (struct series_jump){ index, number };
}

static void renumber_from(struct series *series, size_t first)
{
	size_t kept = 0;

	series->first_frame = series_number(series, first);
	for (size_t i = 0; i < series->jump_count; i++)
		if (series->jumps[i].index > first)
			series->jumps[kept++] = (struct series_jump){ series->jumps[i].index - first, series->jumps[i].number };
	series->jump_count = kept;
}

size_t series_find(const struct series *series, double t_s)
{
	size_t at;

	SORTED_SEARCH(at, series->count, series->frames[at].t_s >= t_s);
	return at;
}

void series_crop(struct series *series, double from_s, double to_s)
{
	size_t first = series_find(series, from_s), end = series_find(series, nextafter(to_s, INFINITY));

	series->count = end > first ? end - first : 0;
	series_sensors_crop(&series->sensors, first, series->count);
	if (first == 0)
		return;
	renumber_from(series, first);
	memmove(series->frames, series->frames + first, series->count * sizeof(*series->frames));
	memmove(series->causes, series->causes + first, series->count);
	memmove(series->phases, series->phases + first, series->count);
	memmove(series->usual_ms, series->usual_ms + first, series->count * sizeof(*series->usual_ms));
}

void series_get_slow(const struct series *series, size_t index, struct slow_frame *slow)
{
	const struct series_frame *frame = &series->frames[index];

	*slow = (struct slow_frame){
		.frame = series_number(series, index),
		.t_ns = ms_to_ns(frame->t_s * 1e3),
		.length_ns = ms_to_ns(frame->ms),
		.usual_ns = ms_to_ns(series->usual_ms[index]),
		.gpu_ns = isnan(frame->gpu_ms) ? ABSENT : ms_to_ns(frame->gpu_ms),
		.cause = series->causes[index],
	};
}

static void rank_lengths(const float *ms, size_t count, struct summary *summary)
{
	summary->p50_ns = ms_to_ns(rank_select(ms, count, rank_at(count, 500)));
	summary->p99_ns = ms_to_ns(rank_select(ms, count, rank_at(count, 990)));
	summary->p999_ns = ms_to_ns(rank_select(ms, count, rank_at(count, 999)));
	summary->fps = (double)count / ns_to_s(summary->length_ns);
	summary->low_1 = 1 / ns_to_s(summary->p99_ns);
	summary->low_01 = 1 / ns_to_s(summary->p999_ns);
	summary->low_1_avg = 1e3 / rank_largest_mean(ms, count, rank_at(count, 10));
	summary->low_01_avg = 1e3 / rank_largest_mean(ms, count, rank_at(count, 1));
}

bool series_summarize(const struct series *series, struct summary *summary)
{
	float *ms = calloc(series->count + 1, sizeof(*ms)), max_ms = 0;
	double sum_ms = 0, gpu_ms = 0;
	double sample_ms = series->is_sampled ? series_length_s(series) * 1e3 / (double)MAX(series->count, 1) : 0;
	size_t count = 0, timed = 0, sensor_row = 0;

	if (!ms)
		return false;
	*summary = (struct summary){ .scope = SCOPE_RUN, .reason = REASON_IMPORTED };
	for (size_t i = 0; i < series->count; i++) {
		const struct series_frame *frame = &series->frames[i];

		if (!phase_is_play(series->phases[i]) && series->causes[i] != CAUSE_STOPPED) {
			summary->phases.outside_frames++;
			summary->phases.ns[series->phases[i]] =
				ms_to_ns(ns_to_ms(summary->phases.ns[series->phases[i]]) + frame->ms);
		}
		if (!series_counts(series, i))
			continue;
		ms[count++] = frame->ms;
		sum_ms += frame->ms;
		if (series->sensors.count > 0)
			sensor_totals_add(&summary->sensors, series_sensors_at(&series->sensors, i, &sensor_row),
			                  ms_to_ns(fmin(series->is_sampled ? sample_ms : frame->ms, SENSOR_MS_MAX)));
		max_ms = MAX(max_ms, frame->ms);
		timed += !isnan(frame->gpu_ms);
		gpu_ms += isnan(frame->gpu_ms) ? 0 : frame->gpu_ms;
		summary->over_25 += frame->ms > 25;
		summary->over_50 += frame->ms > 50;
		summary->over_100 += frame->ms > 100;
	}
	summary->t_ns = series->count > 0 ? ms_to_ns(series->frames[series->count - 1].t_s * 1e3) : 0;
	summary->frames = count;
	summary->length_ns = ms_to_ns(sum_ms);
	summary->gpu_mean_ns = timed > 0 ? ms_to_ns(gpu_ms / (double)timed) : ABSENT;
	summary->fps = summary->low_1 = summary->low_1_avg = summary->low_01 = summary->low_01_avg = NAN;
	summary->p50_ns = summary->p99_ns = summary->p999_ns = ABSENT;
	summary->max_ns = count > 0 ? ms_to_ns(max_ms) : ABSENT;
	if (count > 0)
		rank_lengths(ms, count, summary);
	if (series->is_sampled)
		summary->length_ns = ms_to_ns(series_length_s(series) * 1e3);
	free(ms);
	return true;
}

const char *series_source_words(enum series_source source)
{
	static const char *const words[] = {
		[SERIES_FRAMES_CSV] = FRAMES_FILE,
		[SERIES_FLIGHT_RECORDER] = "the flight recorder",
		[SERIES_MANGOHUD] = "a MangoHud log",
		[SERIES_PRESENTMON] = "a PresentMon log",
	};

	return words[source];
}
