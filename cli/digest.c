#include "cli/digest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/course.h"
#include "core/sorted.h"
#include "core/stats.h"
#include "recording/decode.h"
#include "recording/encode.h"
#include "recording/words.h"

/* Far beyond any real loss, and low enough that sums over causes cannot overflow. */
#define LOST_MAX_NS (INT64_MAX / 4 / CAUSE_COUNT)

static int64_t excess_ns(const struct slow_frame *slow)
{
	return MAX(slow->length_ns - MAX(slow->usual_ns, 0), 0);
}

static void add_loss(struct cause_loss *loss, const struct slow_frame *slow)
{
	loss->count++;
	loss->freezes += slow->phase == PHASE_FROZEN;
	loss->lost_ns = MIN(loss->lost_ns + excess_ns(slow), LOST_MAX_NS);
}

/* A thread that finds the table full takes the place of the one that lost least. */
static void blame_thread(struct digest *digest, enum cause cause, const char name[THREAD_NAME_BYTES], int64_t lost_ns)
{
	struct thread_loss *threads = digest->threads[cause];
	struct thread_loss blamed = { .lost_ns = lost_ns };
	size_t at = 0;

	if (!name[0])
		return;
	memcpy(blamed.name, name, sizeof(blamed.name));
	while (at + 1 < DIGEST_THREADS_MAX && strcmp(threads[at].name, blamed.name) != 0)
		at++;
	if (strcmp(threads[at].name, blamed.name) == 0)
		blamed.lost_ns = MIN(blamed.lost_ns + threads[at].lost_ns, LOST_MAX_NS);
	for (; at > 0 && threads[at - 1].lost_ns < blamed.lost_ns; at--)
		threads[at] = threads[at - 1];
	threads[at] = blamed;
}

static bool keep_stutter(struct digest *digest, const struct slow_frame *slow)
{
	if (digest->stutter_count == digest->stutter_capacity) {
		size_t capacity = 2 * digest->stutter_capacity + 256;
		struct stutter *stutters = reallocarray(digest->stutters, capacity, sizeof(*stutters));

		if (!stutters)
			return false;
		digest->stutters = stutters;
		digest->stutter_capacity = capacity;
	}
	digest->stutters[digest->stutter_count++] =
		(struct stutter){ slow->t_ns, MAX(slow->length_ns, 0), MAX(slow->usual_ns, 0), slow->cause };
	return true;
}

static bool add_slow(struct digest *digest, const struct slow_frame *slow)
{
	if (slow->cause == CAUSE_STOPPED) {
		add_loss(&digest->stopped, slow);
		return true;
	}
	add_loss(&digest->summary.causes[slow->cause], slow);
	worst_add(digest->summary.worst, &digest->summary.worst_count, slow);
	blame_thread(digest, slow->cause, slow->thread, excess_ns(slow));
	return keep_stutter(digest, slow);
}

bool digest_is_loss(const json_t *event)
{
	enum phase phase = phase_from_name(decode_string(event, "phase"));

	return phase != PHASE_LOADING && phase != PHASE_AWAY;
}

static bool add_slow_event(struct digest *digest, json_t *event, bool counts_all)
{
	struct slow_frame slow;

	digest->slow_events++;
	if (counts_all)
		json_object_del(event, "phase");
	if (!digest_is_loss(event))
		return true;
	decode_slow(event, &slow);
	if (slow.cause == CAUSE_GPU)
		gpu_stutters_add(&digest->gpu_stutters, event);
	return add_slow(digest, &slow);
}

bool digest_is_among(const struct series *series, const json_t *event)
{
	double t_s = ns_to_s(decode_time_ns(event));
	size_t at = series_find(series, t_s - TIME_ERROR_S);

	return at < series->count && series_frame_start_s(&series->frames[at]) < t_s - TIME_ERROR_S;
}

static void list_event(struct digest *digest, const char *key, json_t *event)
{
	if (!json_object_get(digest->course, key))
		json_object_set_new(digest->course, key, json_array());

	json_t *list = json_object_get(digest->course, key);

	if (json_array_size(list) < DIGEST_LIST_MAX)
		json_array_append(list, event);
}

static int64_t slowdown_loss_ns(const struct episode *episode)
{
	enum cause cause = parts_largest(&episode->lost);

	return slowdown_loses_time(cause) ? episode->lost.ns[cause] : 0;
}

static bool is_worse(const struct episode *slowdown, const struct episode *other)
{
	int64_t more_ns = slowdown_loss_ns(slowdown) - slowdown_loss_ns(other);

	return more_ns ? more_ns > 0 : slowdown->length_ns > other->length_ns;
}

/* Of a slowdown that reaches beyond the part, only that share of its loss counts. */
static void add_slowdown(struct digest *digest, const struct episode *episode, double share)
{
	enum cause cause = parts_largest(&episode->lost);
	int64_t lost_ns = (int64_t)(share * (double)episode->lost.ns[cause]);
	struct cause_loss *loss = &digest->summary.causes[cause];

	digest->summary.phases.slowdowns++;
	if (is_worse(episode, &digest->worst_slowdown))
		digest->worst_slowdown = *episode;
	if (!slowdown_loses_time(cause))
		return;
	cause_loss_sum(loss, &(struct cause_loss){ 1, MIN(lost_ns, LOST_MAX_NS - loss->lost_ns), .slowdowns = 1 });
	blame_thread(digest, cause, episode->thread, MIN(lost_ns, LOST_MAX_NS));
}

/* With a series, only what lies among its frames counts. */
static void add_episode(struct digest *digest, json_t *event, const struct series *series, bool counts_all)
{
	struct episode episode;

	decode_episode(event, &episode);

	double end_s = ns_to_s(episode.t_ns), length_s = ns_to_s(episode.length_ns), inside_s = length_s;

	if (series)
		inside_s = fmin(end_s, series->frames[series->count - 1].t_s) - fmax(end_s - length_s, series_start_s(series));
	if (inside_s <= TIME_ERROR_S || episode.phase == PHASE_PLAY)
		return;
	json_array_append(digest->episodes, event);
	if (episode.phase == PHASE_SLOWDOWN) {
		list_event(digest, "slowdowns", event);
		add_slowdown(digest, &episode, inside_s / length_s);
	} else if (episode.phase == PHASE_LOADING && !counts_all) {
		list_event(digest, "loads", event);
	}
}

/* For frames that have no events. Adds the stutters from `first` to before `end`. False if out of memory. */
static bool add_found_stutters(struct digest *digest, const struct series *series, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		struct slow_frame slow;

		if (!series_is_slow(series, i))
			continue;
		series_get_slow(series, i, &slow);
		if (!add_slow(digest, &slow))
			return false;
	}
	return true;
}

static void add_found_slowdown(struct digest *digest, const struct series *series, const struct episode *slowdown)
{
	char buffer[EVENT_BYTES];
	struct text json = TEXT_ON(buffer);

	encode_episode(&json, slowdown);

	json_t *event = json_loads(buffer, 0, NULL);

	add_episode(digest, event, series, true);
	json_decref(event);
}

/* Only the first frame of an absence has an event. Where every frame counts, the rest are judged as in a frame log. */
static bool add_absences(struct digest *digest, const struct series *series)
{
	size_t next_frame = 0, next_slowdown = 0;

	for (size_t i = 0, count = json_array_size(digest->episodes); i < count; i++) {
		struct episode away;

		decode_episode(json_array_get(digest->episodes, i), &away);
		if (away.phase != PHASE_AWAY)
			continue;

		size_t end, first = series_find_episode(series, &away, &end);

		first += series_number(series, first) == away.first_frame;
		if (!add_found_stutters(digest, series, MAX(first, next_frame), end))
			return false;
		next_frame = MAX(next_frame, end);
		for (; next_slowdown < series->slowdown_count; next_slowdown++) {
			const struct episode *slowdown = &series->slowdowns[next_slowdown];

			if (slowdown->first_frame >= away.first_frame + away.frames)
				break;
			if (slowdown->first_frame >= away.first_frame)
				add_found_slowdown(digest, series, slowdown);
		}
	}
	return true;
}

/* A frame is marked as slow before the frames after it are known, and only its event confirms that. */
static void confirm_stutters(const struct digest *digest, struct series *series)
{
	struct cause_loss total = total_loss(digest->summary.causes);
	/* A log that grew too large, or a full disk, leaves events out. */
	bool has_all_events = digest->stutter_count + total.slowdowns >= total.count;
	size_t next = 0;

	for (size_t i = 0; i < series->count; i++) {
		double t_s = series->frames[i].t_s;

		if (series->causes[i] == CAUSE_STOPPED)
			continue;
		while (next < digest->stutter_count && ns_to_s(digest->stutters[next].t_ns) < t_s - TIME_ERROR_S)
			next++;
		if (next < digest->stutter_count && ns_to_s(digest->stutters[next].t_ns) <= t_s + TIME_ERROR_S) {
			series->causes[i] = digest->stutters[next].cause;
			series->usual_ms[i] = (float)ns_to_ms(digest->stutters[next].usual_ns);
			if (series->phases[i] == PHASE_SLOWDOWN)
				series->phases[i] = PHASE_PLAY;
		} else if (has_all_events && phase_is_play(series->phases[i])) {
			series->causes[i] = SERIES_NOT_SLOW;
		}
	}
}

void digest_mark_frames(const struct digest *digest, struct series *series)
{
	if (series->count == 0)
		return;
	series_unmark(series);
	for (size_t i = 0; i < json_array_size(digest->episodes); i++) {
		struct episode episode;

		decode_episode(json_array_get(digest->episodes, i), &episode);
		series_mark(series, &episode);
	}
	confirm_stutters(digest, series);
}

static void add_message(struct digest *digest, const json_t *event)
{
	const char *text = json_string_value(json_object_get(event, "text"));

	if (text && digest->message_count++ < DIGEST_MESSAGES_MAX) {
		struct log_line *message = &digest->messages[digest->message_count - 1];

		message->at_ns = decode_time_ns(event);
		TEXT_COPY_PLAIN(message->text, text);
	}
}

/* Each of a trial's results replaces the one before. */
static void add_trial(struct digest *digest, json_t *event)
{
	json_t *trials = json_object_get(digest->course, "ab");
	size_t last = json_array_size(trials) - 1;

	if (trials && decode_count(json_array_get(trials, last), "trial") == decode_count(event, "trial"))
		json_array_set(trials, last, event);
	else
		list_event(digest, "ab", event);
}

/* The map, the ranking and a trial sum up the run so far, so they say nothing of a part. */
static void add_to_course(struct digest *digest, json_t *event, bool is_whole)
{
	if (event_is(event, "message") && decode_is(event, "from", "game"))
		list_event(digest, "game_messages", event);
	else if (event_is(event, "message"))
		add_message(digest, event);
	else if (event_is(event, "summary") && decode_is(event, "scope", "segment"))
		list_event(digest, "segments", event);
	else if (event_is(event, "scene"))
		list_event(digest, "scenes", event);
	else if (event_is(event, "capture"))
		list_event(digest, "captures", event);
	else if (event_is(event, "placement"))
		list_event(digest, "placement", event);
	else if (is_whole && event_is(event, "ab") && !decode_is(event, "kind", "block"))
		add_trial(digest, event);
	else if (event_is(event, "crash") || (is_whole && event_is(event, "end")))
		json_object_set(digest->course, decode_string(event, "type"), event);
	else if (event_is(event, "summary") && decode_is(event, "reason", "crash"))
		digest->frames_at_crash = (int64_t)decode_count(event, "frames");
	else if (event_is(event, "summary") && decode_is(event, "reason", "device-lost"))
		digest->frames_at_loss = (int64_t)decode_count(event, "frames");
	else if (is_whole && event_is(event, "map"))
		json_object_set(digest->course, "map", json_object_get(event, "places"));
	else if (event_is(event, "census") && (is_whole || decode_is(event, "kind", "growth")) &&
	         course_replaces_growth(event, json_object_get(digest->course, "growth")))
		json_object_set(digest->course, "growth", event);
}

static void set_start(struct digest *digest, json_t *event)
{
	digest->start_event = json_incref(event);
	decode_start(event, &digest->run);
}

static void offer_summary(struct digest *digest, json_t *event)
{
	if (!event || summary_later(digest->summary_event, event) != event)
		return;
	json_incref(event);
	json_decref(digest->summary_event);
	digest->summary_event = event;
	decode_summary(event, &digest->summary);
	digest->run_frames = digest->summary.frames;
	digest->end_ns = MAX(digest->end_ns, digest->summary.t_ns);
}

static int compare_stutters(const void *left, const void *right)
{
	const struct stutter *a = left, *b = right;

	return ORDER_OF(a->t_ns, b->t_ns);
}

static void shift_stutters(struct digest *digest, int64_t by_ns)
{
	for (size_t i = 0; i < digest->stutter_count; i++)
		digest->stutters[i].t_ns += by_ns;
}

/* Fading goes by thirds of the time that was looked at, which need not begin with the run. */
static bool find_patterns(struct digest *digest, int64_t start_ns)
{
	shift_stutters(digest, -start_ns);

	bool found = patterns_find(digest->stutters, digest->stutter_count, digest->end_ns - start_ns, &digest->patterns);

	shift_stutters(digest, start_ns);
	for (size_t i = 0; i < digest->patterns.count; i++) {
		struct pattern *pattern = &digest->patterns.found[i];

		if (pattern->kind == PATTERN_PERIODIC) {
			pattern->periodic.first_ns += start_ns;
			pattern->periodic.last_ns += start_ns;
		}
	}
	return found;
}

/* The rates come from the frames, and the causes from the stutters that were gathered. */
static bool conclude_from_frames(struct digest *digest, const struct series *series)
{
	struct summary summary;
	char buffer[EVENT_BYTES];
	struct text json = TEXT_ON(buffer);

	if (!series_summarize(series, &summary))
		return false;
	memcpy(summary.causes, digest->summary.causes, sizeof(summary.causes));
	memcpy(summary.worst, digest->summary.worst, sizeof(summary.worst));
	summary.worst_count = digest->summary.worst_count;
	summary.phases.slowdowns = digest->summary.phases.slowdowns;
	digest->summary = summary;
	digest->is_sampled = series->is_sampled;
	digest->end_ns = summary.t_ns;
	encode_summary(&json, &summary);
	digest->summary_event = json_loads(buffer, 0, NULL);

	return digest->summary_event && find_patterns(digest, (int64_t)(series_start_s(series) * (double)NS_PER_S));
}

static void add_zones(struct digest *digest, const json_t *event)
{
	static const char *const keys[] = { "zones",     "zone_frames",     "zones_dropped",     "zones_omitted",
		                                "cpu_zones", "cpu_zone_frames", "cpu_zones_dropped", "cpu_zones_omitted" };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		json_object_set(digest->course, keys[i], json_object_get(event, keys[i]));
}

/* False if out of memory. */
static bool gather(struct digest *digest, struct reader *reader, const struct digest_part *part)
{
	set_start(digest, reader_start(reader));
	for (json_t *event; (event = reader_next(reader));) {
		int64_t t_ns = decode_time_ns(event);

		digest->end_ns = MAX(digest->end_ns, t_ns);
		if (event_is(event, "slow")) {
			if ((!part || digest_is_among(part->series, event)) &&
			    !add_slow_event(digest, event, part && part->counts_all))
				return false;
		} else if (event_is(event, "episode")) {
			add_episode(digest, event, part ? part->series : NULL, part && part->counts_all);
		} else if (!part || (ns_to_s(t_ns) >= part->from_s && ns_to_s(t_ns) <= part->to_s)) {
			add_to_course(digest, event, !part);
		}
	}
	digest->damage = reader_damage(reader);
	if (part && part->counts_all && !add_absences(digest, part->series))
		return false;
	if (digest->stutter_count > 0)
		qsort(digest->stutters, digest->stutter_count, sizeof(*digest->stutters), compare_stutters);
	if (part) {
		digest->leaves_out_zones = reader_zones(reader) != NULL;
		digest->leaves_out_counters = json_object_get(reader_summary(reader), "counters") != NULL;
		digest->run_frames = decode_count(reader_summary(reader), "frames");
		if (!part->counts_all)
			digest_mark_frames(digest, part->series);
		return conclude_from_frames(digest, part->series);
	}
	add_zones(digest, reader_zones(reader));
	offer_summary(digest, reader_summary(reader));
	return find_patterns(digest, 0);
}

static struct digest *create_empty(void)
{
	struct digest *digest = calloc(1, sizeof(*digest));

	if (digest) {
		decode_summary(NULL, &digest->summary);
		digest->course = json_object();
		digest->episodes = json_array();
		digest->frames_at_crash = digest->frames_at_loss = ABSENT;
	}
	return digest;
}

struct digest *digest_create_imported(const struct series *series, struct text *problem)
{
	struct digest *digest = create_empty();
	bool gathered = digest && add_found_stutters(digest, series, 0, series->count);

	for (size_t i = 0; gathered && i < series->slowdown_count; i++)
		add_found_slowdown(digest, series, &series->slowdowns[i]);
	if (!gathered || !conclude_from_frames(digest, series)) {
		text_add(problem, "out of memory");
		digest_destroy(digest);
		return NULL;
	}
	digest->start_event =
		json_pack("{ss* ss* ss* ss*}", "game", series->game[0] ? series->game : NULL, "gpu",
	              series->gpu[0] ? series->gpu : NULL, "cpu", series->machine.cpu[0] ? series->machine.cpu : NULL,
	              "driver", series->driver[0] ? series->driver : NULL);
	decode_start(digest->start_event, &digest->run);
	return digest;
}

struct digest *digest_create(const char *path, const struct digest_part *part, struct text *problem)
{
	struct reader *reader = reader_create(path, problem);

	if (!reader)
		return NULL;

	struct digest *digest = create_empty();
	bool gathered = digest && gather(digest, reader, part);

	if (!gathered)
		text_add(problem, "out of memory");
	if (!gathered || reader_failed(reader)) {
		digest_destroy(digest);
		digest = NULL;
	}
	reader_destroy(reader);
	return digest;
}

static struct digest *create_without_folder(json_t *start, json_t *summary, struct text *problem)
{
	struct digest *digest = create_empty();

	if (!digest) {
		text_add(problem, "out of memory");
		return NULL;
	}
	set_start(digest, start);
	offer_summary(digest, summary);
	for (size_t i = 0; i < digest->summary.worst_count; i++) {
		const struct slow_frame *slow = &digest->summary.worst[i];

		blame_thread(digest, slow->cause, slow->thread, excess_ns(slow));
	}
	return digest;
}

struct digest *digest_create_notified(const struct notify_slot *slot, struct text *problem)
{
	json_t *start = json_loads(slot->start, 0, NULL), *summary = json_loads(slot->summary, 0, NULL);
	struct digest *digest = slot->folder[0] ? digest_create(slot->folder, NULL, problem) : NULL;

	if (digest)
		offer_summary(digest, summary); /* The folder's disk may have filled. */
	else if (event_is(start, "start"))
		digest = create_without_folder(start, summary, problem);
	else if (problem->length == 0)
		text_add(problem, "a run's summary did not arrive whole");
	json_decref(start);
	json_decref(summary);
	return digest;
}

void digest_destroy(struct digest *digest)
{
	if (!digest)
		return;
	json_decref(digest->start_event);
	json_decref(digest->summary_event);
	json_decref(digest->course);
	json_decref(digest->episodes);
	gpu_stutters_finish(&digest->gpu_stutters);
	free(digest->stutters);
	free(digest);
}
