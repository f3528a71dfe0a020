#include "core/analysis_saved.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "core/profile/sample_store_private.h"

uint64_t analysis_judged_frames(const struct analysis *analysis)
{
	return analysis->presents - analysis->pending.count;
}

bool analysis_can_save(const struct analysis *analysis)
{
	return analysis->presents && !analysis->holdback.phases.count;
}

static void emit(const struct saved_listener *listener, enum saved_kind kind, const void *record)
{
	listener->emit(listener->context, kind, record);
}

static void save_basics(const struct analysis *analysis, const struct saved_listener *listener)
{
	struct saved_basics basics = {
		.waiting_frames = analysis->pending.count,
		.phases = analysis->holdback.phases,
		.episode = analysis->holdback.open,
		.has_segment = analysis->scenes.segment_place != NULL,
		.scenes = analysis->scenes.progress,
	};

#define SAVE(member) basics.member = analysis->member;
	EACH_BASIC(SAVE)
#undef SAVE
	memcpy(basics.segment_name, analysis->scenes.segment_name, sizeof(basics.segment_name));
	emit(listener, SAVED_BASICS, &basics);
	for (size_t i = 0; i < analysis->stalls.count; i++)
		emit(listener, SAVED_STALL, &analysis->stalls.at[i]);
}

static void save_thread(const struct thread_state *thread, const struct saved_listener *listener)
{
	emit(listener, SAVED_THREAD, thread);
	for (size_t i = 0; i < WAIT_SITES_MAX && thread->wait_sites[i].seen.end_ns; i++)
		emit(listener, SAVED_WAIT_SITE, &thread->wait_sites[i]);
	for (size_t i = 0; i < thread->timeline.count; i++)
		emit(listener, SAVED_SLICE, &thread->timeline.slices[i]);
}

static void save_tree(const struct zone_tree *tree, bool is_cpu, const struct saved_listener *listener)
{
	emit(listener, SAVED_ZONE_TREE, &(struct saved_zone_tree){ is_cpu, tree->learnt_frames });
	for (size_t place = 1; place <= tree->last; place++)
		emit(listener, SAVED_ZONE, &tree->nodes[place]);
}

static void save_cpu_zones(const struct cpu_zones *zones, const struct saved_listener *listener)
{
	save_tree(&zones->tree, true, listener);
	for (const struct zone_thread *thread = zones->threads; thread < zones->threads + zones->thread_count; thread++) {
		emit(listener, SAVED_ZONE_THREAD, thread);
		for (size_t level = 0; level < thread->depth; level++)
			emit(listener, SAVED_OPEN_ZONE, &thread->open[level]);
	}
}

static void save_samples(const struct analysis *analysis, const struct saved_listener *listener)
{
	const struct sample_store *store = analysis->samples;

	emit(listener, SAVED_SAMPLING,
	     &(struct saved_sampling){ analysis->sampling, store->sampled_from_ns, store->complete_ns,
	                               store->emitted_until_ns, store->flushed_ns, store->learnt_frames });
	for (size_t i = 0; i < store->stack_logs.count; i++) {
		const struct thread_stack_log *log = &store->stack_logs.at[i];

		emit(listener, SAVED_STACK_LOG, log);
		for (size_t wait = 0; wait < log->waits.all.count; wait++)
			emit(listener, SAVED_WAIT, &log->waits.all.at[wait]);
		for (size_t entry = 0; entry < log->usual.count; entry++)
			emit(listener, SAVED_USUAL_ENTRY, &log->usual.at[entry]);
	}
}

void analysis_save(const struct analysis *analysis, int64_t at_ns, const struct saved_listener *listener)
{
	save_basics(analysis, listener);
	for (size_t i = 0; i < analysis->threads.count; i++)
		save_thread(analysis->threads.all[i], listener);
	if (analysis->gpu_zones)
		save_tree(&analysis->gpu_zones->tree, false, listener);
	if (analysis->cpu_zones)
		save_cpu_zones(analysis->cpu_zones, listener);
	if (store_is_on(analysis->samples))
		save_samples(analysis, listener);
	emit(listener, SAVED_END, &(struct saved_end){ at_ns });
}

static void restore_scenes(struct analysis *analysis, const struct saved_basics *basics)
{
	struct scenes *scenes = &analysis->scenes;
	int64_t t_ns = analysis_t_ns(analysis, basics->follow.last.at_ns);

	memset(scenes, 0, sizeof(*scenes));
	if (basics->has_segment)
		scenes_begin_segment(scenes, &analysis->scenes_listener, basics->segment_name, t_ns);
	if (basics->scenes.game_names_scenes || basics->scenes.inferred_scenes)
		scenes_set_name(scenes, &analysis->scenes_listener, basics->scenes.scene.name, t_ns);
	scenes->progress = basics->scenes;
}

static bool restore_basics(struct analysis *analysis, const struct saved_basics *basics)
{
	if (basics->frame_threads.count > FRAME_THREADS_MAX || !basics->presents)
		return false;
	analysis_settle(analysis, false);
	if (!analysis->presents)
		pending_restart(&analysis->pending, &basics->follow.last);
	while (analysis->pending.count > basics->waiting_frames)
		pending_drop_oldest(&analysis->pending);
#define RESTORE(member) analysis->member = basics->member;
	EACH_BASIC(RESTORE)
#undef RESTORE
	analysis->holdback.phases = basics->phases;
	analysis->holdback.open = basics->episode;
	analysis->stalls.count = 0;
	analysis->window = (struct totals){ 0 };
	stats_clear(&analysis->run);
	stats_clear(&analysis->period);
	threads_finish(&analysis->threads);
	restore_scenes(analysis, basics);
	return true;
}

static bool restore_thread(struct analysis *analysis, struct restoring *restoring, const struct thread_state *saved)
{
	restoring->thread =
		threads_find(&analysis->threads, saved->tid) ? NULL : threads_get(&analysis->threads, saved->tid);
	restoring->wait_sites = 0;
	if (restoring->thread)
		*restoring->thread = *saved;
	return restoring->thread != NULL;
}

static bool restore_slice(struct timeline *timeline, const struct slice *slice)
{
	if (timeline->count && slice->start_ns < timeline->slices[timeline->count - 1].end_ns)
		return false;
	timeline_add(timeline, slice, true);
	return true;
}

static bool restore_tree(struct analysis *analysis, struct restoring *restoring, const struct saved_zone_tree *saved)
{
	if (saved->is_cpu && !analysis->cpu_zones)
		analysis->cpu_zones = calloc(1, sizeof(*analysis->cpu_zones));
	if (saved->is_cpu ? !analysis->cpu_zones : !analysis->gpu_zones)
		return false;
	if (saved->is_cpu)
		analysis->cpu_zones->thread_count = 0;
	restoring->tree = saved->is_cpu ? &analysis->cpu_zones->tree : &analysis->gpu_zones->tree;
	memset(restoring->tree, 0, sizeof(*restoring->tree));
	restoring->tree->learnt_frames = saved->learnt_frames;
	return true;
}

/* Zones are restored in their original order, so they get their original places. */
static bool restore_zone(struct zone_tree *tree, const struct zone_node *saved)
{
	if (saved->parent > tree->last || tree->nodes[saved->parent].run.depth + 1 >= 2 * ZONE_DEPTH_MAX)
		return false;

	size_t place = zone_tree_child(tree, saved->parent, saved->run.kind, saved->run.name);

	memcpy(tree->nodes[place].learnt_ns, saved->learnt_ns, sizeof(saved->learnt_ns));
	return true;
}

static bool restore_zone_thread(struct cpu_zones *zones, struct restoring *restoring, const struct zone_thread *saved)
{
	if (!zones || zones->thread_count == ZONE_THREADS_MAX)
		return false;
	restoring->zone_thread = &zones->threads[zones->thread_count++];
	*restoring->zone_thread = *saved;
	return true;
}

static bool restore_open_zone(const struct cpu_zones *zones, struct zone_thread *thread, const struct open_zone *saved)
{
	if (!thread || thread->depth == ZONE_DEPTH_MAX || saved->place > zones->tree.last)
		return false;
	thread->open[thread->depth++] = *saved;
	return true;
}

static bool restore_sampling(struct analysis *analysis, const struct saved_sampling *saved)
{
	analysis_set_sampling(analysis, saved->flushed_ns, &saved->sampling);

	struct sample_store *store = analysis->samples;

	if (!store)
		return false;
	store->sampled_from_ns = saved->sampled_from_ns;
	store->complete_ns = saved->complete_ns;
	store->emitted_until_ns = saved->emitted_until_ns;
	store->flushed_ns = saved->flushed_ns;
	store->learnt_frames = saved->learnt_frames;
	return true;
}

/* Running samples and self spans are short-lived, so they stay as the lead-in left them. */
static bool restore_stack_log(struct sample_store *store, struct restoring *restoring,
                              const struct thread_stack_log *saved)
{
	struct thread_stack_log *log = store ? store_get_stack_log(store, saved->tid, saved->last_seen_ns) : NULL;

	if (!log)
		return false;
	restoring->stack_log_tid = saved->tid;
	restoring->waits_emitted = saved->waits.emitted;
	log->has_ended = saved->has_ended;
	log->usual_from_frames = saved->usual_from_frames;
	log->waits.all.count = log->waits.emitted = log->usual.count = 0;
	return true;
}

static bool restore_entry(struct analysis *analysis, const struct restoring *restoring, enum saved_kind kind,
                          const void *record)
{
	struct thread_stack_log *log =
		analysis->samples ? store_get_stack_log(analysis->samples, restoring->stack_log_tid, 0) : NULL;
	uint32_t last_node = analysis->definitions.stacks.last_node;
	const struct usual_entry *usual = record;
	const struct stack_entry *wait = record;

	if (!log)
		return false;
	if (kind == SAVED_USUAL_ENTRY) {
		if (usual->stack > last_node || !ARRAY_HAS_ROOM(log->usual, USUAL_ENTRIES_MAX))
			return false;
		log->usual.at[log->usual.count++] = *usual;
		return true;
	}
	if (wait->stack > last_node || wait->wait.holder_stack > last_node || wait->doing == CAUSE_CPU ||
	    !ARRAY_HAS_ROOM(log->waits.all, STACK_ENTRIES_MAX))
		return false;
	log->waits.all.at[log->waits.all.count++] = *wait;
	log->waits.emitted = MIN(restoring->waits_emitted, log->waits.all.count);
	return true;
}

bool analysis_restore(struct analysis *analysis, struct restoring *restoring, enum saved_kind kind, const void *record)
{
	const struct interval *stall = record;

	switch (kind) {
	case SAVED_BASICS:
		*restoring = (struct restoring){ 0 };
		return restore_basics(analysis, record);
	case SAVED_STALL:
		intervals_add(&analysis->stalls, stall->start_ns, stall->end_ns);
		return true;
	case SAVED_THREAD:
		return restore_thread(analysis, restoring, record);
	case SAVED_WAIT_SITE:
		if (!restoring->thread || restoring->wait_sites == WAIT_SITES_MAX)
			return false;
		restoring->thread->wait_sites[restoring->wait_sites++] = *(const struct wait_site *)record;
		return true;
	case SAVED_SLICE:
		return restoring->thread && restore_slice(&restoring->thread->timeline, record);
	case SAVED_ZONE_TREE:
		return restore_tree(analysis, restoring, record);
	case SAVED_ZONE:
		return restoring->tree && restore_zone(restoring->tree, record);
	case SAVED_ZONE_THREAD:
		return restore_zone_thread(analysis->cpu_zones, restoring, record);
	case SAVED_OPEN_ZONE:
		return restore_open_zone(analysis->cpu_zones, restoring->zone_thread, record);
	case SAVED_SAMPLING:
		return restore_sampling(analysis, record);
	case SAVED_STACK_LOG:
		return restore_stack_log(analysis->samples, restoring, record);
	case SAVED_WAIT:
	case SAVED_USUAL_ENTRY:
		return restore_entry(analysis, restoring, kind, record);
	default:
		return true;
	}
}
