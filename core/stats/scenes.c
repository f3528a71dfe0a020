#include "core/stats/scenes.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define SETTLE_NS (10 * NS_PER_S)
/* A load is this much read and this much allocated within a couple of seconds. */
#define LOAD_BYTES (16.0 * 1024 * 1024)
#define LOAD_FADE_NS (2.0 * NS_PER_S)

static struct place *visit(struct stutter_map *map, const char *name, bool is_segment)
{
	size_t at = 0;

	while (at < map->count && (map->places[at].is_segment != is_segment || strcmp(map->places[at].name, name) != 0))
		at++;
	/* The last two places are reserved for all further segments and all further scenes. */
	if (at == map->count && map->count >= PLACES_MAX - 2 && strcmp(name, "(others)") != 0)
		return visit(map, "(others)", is_segment);
	if (at == map->count) {
		map->places[map->count++].is_segment = is_segment;
		TEXT_COPY_PLAIN(map->places[at].name, name);
	}
	map->places[at].visits++;
	return &map->places[at];
}

bool scenes_summarize_segment(const struct scenes *scenes, const struct stats *stats, enum summary_reason reason,
                              int64_t t_ns, struct summary *summary)
{
	if (!scenes->segment_place)
		return false;
	stats_summarize(stats, summary);
	summary->scope = SCOPE_SEGMENT;
	summary->reason = reason;
	summary->since_t_ns = scenes->segment_t_ns;
	summary->t_ns = t_ns;
	memcpy(summary->name, scenes->segment_name, sizeof(summary->name));
	return true;
}

void scenes_end_segment(struct scenes *scenes, const struct scenes_listener *listener, enum summary_reason reason,
                        int64_t t_ns)
{
	struct summary summary;

	if (!scenes_summarize_segment(scenes, &scenes->segment_stats, reason, t_ns, &summary))
		return;
	listener->segment(listener->context, &summary);
	stats_clear(&scenes->segment_stats);
	scenes->segment_place = NULL;
}

void scenes_begin_segment(struct scenes *scenes, const struct scenes_listener *listener, const char *name, int64_t t_ns)
{
	scenes_end_segment(scenes, listener, REASON_ASKED, t_ns);

	struct text text = TEXT_ON(scenes->segment_name);

	scenes->progress.segments++;
	scenes->segment_t_ns = t_ns;
	text_add(&text, name);
	if (!name[0]) {
		text_add(&text, "segment ");
		text_add_count(&text, scenes->progress.segments);
	}
	scenes->segment_place = visit(&scenes->map, scenes->segment_name, true);
}

static void enter_scene(struct scenes *scenes, const char *name, int64_t t_ns)
{
	if (!scenes->scene_place && scenes->start.frames) {
		struct place *start = visit(&scenes->map, "(start)", false);

		start->frames += scenes->start.frames;
		start->length_ns += scenes->start.length_ns;
		memcpy(start->causes, scenes->start.causes, sizeof(start->causes));
	}
	scenes->progress.scene =
		(struct scene_event){ .t_ns = t_ns, .step = SCENE_LOADED, .inferred = !scenes->progress.game_names_scenes };
	TEXT_COPY_PLAIN(scenes->progress.scene.name, name);
	scenes->scene_place = visit(&scenes->map, scenes->progress.scene.name, false);
	scenes->progress.is_settling = true;
	scenes->progress.loaded_t_ns = t_ns;
}

void scenes_set_name(struct scenes *scenes, const struct scenes_listener *listener, const char *name, int64_t t_ns)
{
	/* A game may set the same scene name in every frame. */
	if (scenes->progress.game_names_scenes &&
	    strncmp(name, scenes->progress.scene.name, sizeof(scenes->progress.scene.name) - 4) == 0)
		return;
	scenes->progress.game_names_scenes = true;
	enter_scene(scenes, name, t_ns);
	listener->scene(listener->context, &scenes->progress.scene);
}

static bool is_loading(struct scene_progress *progress, const struct judged_frame *frame)
{
	const struct work_mark *marks = frame->work.marks;
	double kept = exp(-(double)frame->length_ns / LOAD_FADE_NS);
	double allocated = (double)work_allocated_bytes(&frame->work);

	progress->recent_read_bytes = progress->recent_read_bytes * kept + (double)marks[WORK_FILE_READS].bytes;
	progress->recent_allocated_bytes = progress->recent_allocated_bytes * kept + allocated;
	return progress->recent_read_bytes >= LOAD_BYTES && progress->recent_allocated_bytes >= LOAD_BYTES;
}

static void follow_loads(struct scenes *scenes, const struct scenes_listener *listener,
                         const struct judged_frame *frame, int64_t t_ns)
{
	struct scene_progress *progress = &scenes->progress;
	bool loads = is_loading(progress, frame), begins = loads && !progress->is_settling && !progress->game_names_scenes;

	if (begins) {
		char name[32];
		struct text text = TEXT_ON(name);

		text_add(&text, "scene ");
		text_add_count(&text, ++progress->inferred_scenes);
		enter_scene(scenes, name, t_ns - frame->length_ns);
	}
	if (loads) {
		progress->is_settling = true;
		progress->loaded_t_ns = t_ns;
		progress->recent_read_bytes = progress->recent_allocated_bytes = 0;
	}
	if (progress->is_settling) {
		progress->scene.read_bytes += frame->work.marks[WORK_FILE_READS].bytes;
		progress->scene.allocated_bytes += frame->work.marks[WORK_ALLOCATIONS].bytes;
	}
	if (begins)
		listener->scene(listener->context, &progress->scene);
	if (progress->is_settling && t_ns - progress->loaded_t_ns >= SETTLE_NS) {
		progress->is_settling = false;
		progress->scene.step = SCENE_SETTLED;
		progress->scene.t_ns = t_ns;
		listener->scene(listener->context, &progress->scene);
	}
}

static void add_to_place(struct place *place, const struct judged_frame *frame)
{
	place->frames += phase_is_play(frame->phase);
	place->length_ns += phase_is_play(frame->phase) ? frame->length_ns : 0;
	cause_loss_add(place->causes, frame);
}

void scenes_add_frame(struct scenes *scenes, const struct scenes_listener *listener, const struct judged_frame *frame)
{
	follow_loads(scenes, listener, frame, frame->t_ns);
	add_to_place(scenes->scene_place ? scenes->scene_place : &scenes->start, frame);
	if (scenes->segment_place) {
		add_to_place(scenes->segment_place, frame);
		stats_add(&scenes->segment_stats, frame);
	}
	scenes->map.t_ns = frame->t_ns;
}
