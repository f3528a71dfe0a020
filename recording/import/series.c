#include "recording/import/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sorted.h"
#include "core/stats/rank.h"
#include "recording/format.h"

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

	/* An episode's length excludes time while the process was stopped, so its start is found by frame number. */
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
