#include "core/blame/detail.h"

#include <string.h>

#include "base/text.h"
#include "core/blame/wait_sites.h"
#include "core/profile/short_name.h"

/* Other processes' CPU time comes in steps of 10 ms, so one step proves nothing. */
#define OTHERS_LEAST_NS (15 * NS_PER_MS)

/* The inputs and outputs of a cause's describer. */
struct description {
	const struct evidence *evidence;
	const struct culprit *culprit;
	const struct slow_frame *slow;
	/* The culprit's calls and counts that go with the cause. */
	struct call_totals kinds[CALL_KIND_COUNT];
	const struct call_totals *longest; /* NULL if there was no call. */
	struct text brief, detail;
};

static void gather_frame(struct description *description, const struct frame *frame)
{
	enum cause cause = description->slow->cause;

	for (const struct call_totals *totals = frame->totals; totals; totals = totals->next) {
		struct call_totals *sum = &description->kinds[totals->kind];
		/* Presents and submits can also block until the GPU finishes. */
		bool is_of_cause = call_cause(totals->kind) == cause ||
		                   (cause == CAUSE_GPU && (totals->kind == CALL_DISPLAY || totals->kind == CALL_SUBMIT));

		if (totals->tid != description->slow->tid && totals->kind != CALL_SWAPCHAIN)
			continue;
		work_mark_add(&sum->mark, &totals->mark);
		sum->has_cache |= totals->has_cache;
		sum->cache_hits += totals->cache_hits;
		sum->cache_misses += totals->cache_misses;
		if (is_of_cause && totals->function &&
		    (!description->longest || totals->mark.longest_ns > description->longest->mark.longest_ns))
			description->longest = totals;
	}
}

static struct text *next_phrase(struct description *description)
{
	if (description->detail.length)
		text_add(&description->detail, ", ");
	return &description->detail;
}

/* "12 allocations totalling 96 MiB" */
static void add_mark(struct description *description, enum call_kind kind, const char *noun)
{
	const struct work_mark *mark = &description->kinds[kind].mark;

	if (!mark->count)
		return;
	text_add_counted(next_phrase(description), mark->count, noun);
	if (mark->bytes) {
		text_add(&description->detail, mark->count == 1 ? " of " : " totalling ");
		text_add_size(&description->detail, mark->bytes);
	}
}

static void add_longest(struct description *description)
{
	if (!description->longest)
		return;
	text_add(&description->detail, description->detail.length ? ", the longest " : "");
	text_add_duration(&description->detail, description->longest->mark.longest_ns);
	text_format(&description->detail, " in %s", description->longest->function);
}

/* Adds "84 ms " and the words. */
static void add_time(struct description *description, const char *words)
{
	text_add_duration(next_phrase(description), description->slow->parts.ns[description->slow->cause]);
	text_format(&description->detail, " %s", words);
}

static void describe_pipeline(struct description *description)
{
	const struct call_totals *pipelines = &description->kinds[CALL_PIPELINE];
	uint64_t compiles = pipelines->mark.count ? pipelines->mark.count : description->kinds[CALL_SHADER].mark.count;

	if (compiles)
		text_add_counted(&description->brief, compiles, "compile");
	add_mark(description, CALL_PIPELINE, "pipeline");
	add_mark(description, CALL_SHADER, "shader module");
	add_longest(description);
	if (description->longest && description->longest->pipeline_name[0])
		text_format(&description->detail, " for \"%s\"", description->longest->pipeline_name);
	if (pipelines->cache_hits + pipelines->cache_misses)
		text_format(next_phrase(description), "%u of %u missed the pipeline cache%s", pipelines->cache_misses,
		            pipelines->cache_hits + pipelines->cache_misses,
		            pipelines->has_cache ? "" : " (the game passed none)");
}

static void describe_resource(struct description *description)
{
	if (description->kinds[CALL_ALLOCATION].mark.bytes)
		text_add_size(&description->brief, description->kinds[CALL_ALLOCATION].mark.bytes);
	add_mark(description, CALL_ALLOCATION, "allocation");
	add_mark(description, CALL_MAP, "map");
	add_mark(description, CALL_CREATION, "new resource");
	add_mark(description, CALL_UPKEEP, "upkeep call");
	add_longest(description);
}

static void describe_gpu(struct description *description)
{
	const struct thread_state *driver = description->culprit->driver_thread;

	/* A very short call is not named, because another thread may have done the waiting. */
	if (description->longest && description->longest->mark.longest_ns >= description->slow->parts.ns[CAUSE_GPU] / 20)
		add_longest(description);
	if (description->slow->gpu_ns != ABSENT) {
		text_add(next_phrase(description), "the frame's own batches took ");
		text_add_duration(&description->detail, description->slow->gpu_ns);
	}
	if (driver && description->culprit->driver_ns >= NS_PER_MS) {
		text_add(&description->brief, "in the driver");
		text_format(next_phrase(description), "the driver's own thread %s (%d) ran for ", driver->name, driver->tid);
		text_add_duration(&description->detail, description->culprit->driver_ns);
		text_add(&description->detail, " more than usual");
	}
}

static const struct wait_site *find_wait_site(const struct description *description)
{
	const struct thread_state *thread = description->culprit->thread;

	return thread ? wait_sites_find(thread, description->slow->cause, description->evidence->window) : NULL;
}

static void describe_file(struct description *description)
{
	const struct wait_site *site = find_wait_site(description);
	uint64_t read_bytes = description->kinds[CALL_FILE_READ].mark.bytes,
			 disk_bytes = description->kinds[CALL_DISK_READ].mark.bytes;
	uint64_t written_bytes = description->kinds[CALL_FILE_WRITE].mark.bytes;
	bool maps = disk_bytes > 2 * read_bytes && description->kinds[CALL_MAJOR_FAULT].mark.count;

	if (site && site->where.file[0]) {
		const char *slash = strrchr(site->where.file, '/');

		text_add(&description->brief, slash ? slash + 1 : site->where.file);
		text_add(&description->detail, site->where.file);
	} else if (read_bytes || written_bytes || disk_bytes) {
		text_add_size(&description->brief, MAX(MAX(read_bytes, written_bytes), disk_bytes));
	}
	add_mark(description, CALL_FILE_READ, "read");
	if (maps || (!read_bytes && !written_bytes && !disk_bytes && !site))
		add_mark(description, maps ? CALL_MAJOR_FAULT : CALL_FAULT, "mapped-file fault");
	if (disk_bytes) {
		text_add_size(next_phrase(description), disk_bytes);
		text_add(&description->detail, " from the disk");
	} else if (read_bytes > written_bytes) {
		text_add(next_phrase(description), "from the page cache or the network");
	}
	add_mark(description, CALL_FILE_WRITE, "write");
	if (written_bytes && !description->kinds[CALL_FILE_WRITE].mark.count) {
		text_add_size(next_phrase(description), written_bytes);
		text_add(&description->detail, " written");
	}
	if (site && site->where.syncing)
		text_add(next_phrase(description), "waiting for a sync");
}

static void describe_paging(struct description *description)
{
	uint64_t faults = description->kinds[CALL_FAULT].mark.count + description->kinds[CALL_MAJOR_FAULT].mark.count;

	if (!faults) {
		add_time(description, "mapping or unmapping memory");
		return;
	}
	text_add_counted(&description->brief, faults, "fault");
	text_add_counted(&description->detail, faults, "page fault");
	add_mark(description, CALL_MAJOR_FAULT, "major fault");
}

static void describe_lock(struct description *description)
{
	const struct wait_site *site = find_wait_site(description);
	const struct thread_state *holder = site ? threads_find(description->evidence->threads, site->where.holder) : NULL;
	struct activity_times times = { 0 };

	add_time(description, holder ? "at a mutex" : "at a mutex whose holder is not known");
	if (!holder)
		return;
	text_format(&description->brief, "held by %s", holder->name);
	text_format(&description->detail, " held by %s (%d)", holder->name, holder->tid);
	timeline_sum(&holder->timeline,
	             timeline_longest_burst(&description->culprit->thread->timeline, description->evidence->window,
	                                    ACTIVITY_BIT(CAUSE_LOCK)),
	             description->evidence->gpu_busy, &times);

	const char *words = cause_kinds[activity_times_largest_cause(&times, ACTIVITIES_ANYTHING)].doing;

	if (words)
		text_format(&description->detail, ", which was %s", words);
}

/* Returns the thread of this process that ran longest on the processor that the culprit waited for. Adds the time that
 * all such threads ran there to `rivals_ns`. */
static const struct thread_state *find_rival(const struct description *description, int64_t *rivals_ns)
{
	const struct thread_state *victim = description->culprit->thread, *rival = NULL;
	int64_t most_ns = 0;

	for (size_t i = 0; victim && i < description->evidence->threads->count; i++) {
		const struct thread_state *thread = description->evidence->threads->all[i];

		/* A driver's threads share one job, so they do not count as each other's rivals. */
		if (thread == victim || (victim->owner == OWNER_DRIVER && thread->owner == OWNER_DRIVER))
			continue;

		int64_t ran_ns = timeline_taken_ns(&victim->timeline, &thread->timeline, description->evidence->window);

		*rivals_ns += ran_ns;
		if (ran_ns > most_ns) {
			most_ns = ran_ns;
			rival = thread;
		}
	}
	return rival;
}

/* A CPU quota, a hypervisor and interrupts keep a thread waiting too, with no other process at work. */
static bool others_ran_enough(const struct description *description, const struct pressure_rise *rise)
{
	int64_t waited_ns = MIN(description->slow->parts.ns[CAUSE_PREEMPTED], rise->span.end_ns - rise->span.start_ns);

	return rise->others_ns != ABSENT && rise->others_ns >= MAX(waited_ns / 2, OTHERS_LEAST_NS);
}

static void describe_preempted(struct description *description)
{
	struct pressure_rise rise = pressure_rise_in(description->evidence->pressure, description->evidence->frame->span);
	int64_t rivals_ns = 0;
	const struct thread_state *rival = find_rival(description, &rivals_ns);

	add_time(description, "ready to run");
	if (rival && 2 * rivals_ns >= description->slow->parts.ns[CAUSE_PREEMPTED]) {
		text_format(&description->brief, "by %s", rival->name);
		text_format(&description->detail, " while this process's own threads had the processor, %s (%d) most",
		            rival->name, rival->tid);
	} else if (others_ran_enough(description, &rise)) {
		text_add(&description->brief, "by another process");
		text_add(&description->detail, " while another process had the processor");
	} else {
		text_add(&description->detail, "; what had the processor was not seen");
	}
	if (rise.waited_ns != ABSENT)
		text_format(next_phrase(description), "CPU pressure (PSI) %.0f%%",
		            MIN(100 * (double)rise.waited_ns / (double)(rise.span.end_ns - rise.span.start_ns), 100));
}

static void describe_cpu(struct description *description)
{
	const struct thread_state *thread = description->culprit->thread;
	struct activity_times times = { 0 };

	if (thread)
		timeline_sum(&thread->timeline, description->evidence->frame->span, NULL, &times);
	add_time(description, times.ns[ACTIVITY_KERNEL] > times.ns[CAUSE_CPU] ? "running, mostly in system calls"
	                                                                      : "in the game's own code");
}

static void describe_other(struct description *description)
{
	const struct slow_frame *slow = description->slow;

	if (slow->cause == CAUSE_HANDOFF)
		add_time(description, "waiting for a process, or a thread, that was not seen to be held up");
	else if (slow->cause == CAUSE_STOPPED)
		add_time(description, "with the whole process stopped");
	else if (slow->cause == CAUSE_OVERLAY)
		add_time(description,
		         description->longest ? "while the driver compiled the HUD's shaders" : "in Culprit's own work");
	else if (slow->cause != CAUSE_UNATTRIBUTED)
		add_longest(description);
	else if (slow->parts.ns[CAUSE_UNATTRIBUTED] >= slow->length_ns / 10)
		add_time(description, "in which the thread was not seen");
	else
		text_add(&description->detail, "no one part grew by a quarter of the excess");
}

static void describe(struct description *description)
{
	static void (*const describers[CAUSE_COUNT])(struct description *) = {
		[CAUSE_PIPELINE] = describe_pipeline, [CAUSE_RESOURCE] = describe_resource,   [CAUSE_GPU] = describe_gpu,
		[CAUSE_CPU] = describe_cpu,           [CAUSE_FILE] = describe_file,           [CAUSE_PAGING] = describe_paging,
		[CAUSE_LOCK] = describe_lock,         [CAUSE_PREEMPTED] = describe_preempted,
	};
	enum cause cause = description->slow->cause;
	const char *doing = cause_kinds[cause].doing;

	(describers[cause] ? describers[cause] : describe_other)(description);
	if (description->kinds[CALL_SWAPCHAIN].mark.count && description->slow->cause != CAUSE_SWAPCHAIN &&
	    description->detail.length)
		text_add(next_phrase(description), "just after the swapchain was rebuilt");
	if (!description->detail.length)
		add_time(description, doing ? doing : "of the frame");
}

void detail_write(const struct evidence *evidence, const struct culprit *culprit, struct slow_frame *slow)
{
	struct description description = {
		.evidence = evidence,
		.culprit = culprit,
		.slow = slow,
		.brief = TEXT_ON(slow->brief),
		.detail = TEXT_ON(slow->detail),
	};

	if (culprit->thread) {
		slow->tid = culprit->thread->tid;
		memcpy(slow->thread, culprit->thread->name, sizeof(slow->thread));
	}
	gather_frame(&description, evidence->frame);
	for (size_t i = 0; i < evidence->earlier_count && slow->tid != evidence->frame->tid; i++)
		gather_frame(&description, evidence->earlier[i]);
	describe(&description);
	if (!description.brief.length && slow->tid != evidence->frame->tid && slow->thread[0])
		text_format(&description.brief, "on %s", slow->thread);
}

int64_t detail_zone_least_ns(const struct slow_frame *slow)
{
	return MAX((slow->length_ns - slow->usual_ns) / 4, NS_PER_MS);
}

void detail_add_zone(const struct zone_growth *growth, uint64_t frames_ago, struct slow_frame *slow)
{
	char rest[SLOW_DETAIL_BYTES];

	memcpy(rest, slow->detail, sizeof(rest));

	struct text detail = TEXT_ON(slow->detail);

	text_format(&detail, "zone \"%s\" took ", growth->path);
	text_add_duration(&detail, growth->total_ns);
	text_add(&detail, growth->usual_ns ? " (usually " : " (usually absent");
	if (growth->usual_ns)
		text_add_duration(&detail, growth->usual_ns);
	text_add(&detail, ")");
	if (frames_ago) {
		text_add(&detail, ", submitted ");
		text_add_counted(&detail, frames_ago, "frame");
		text_add(&detail, " earlier");
	}
	text_add(&detail, "; ");
	text_add(&detail, rest);
	/* A file's name or a lock's holder is more useful than the zone's name. */
	if (!slow->brief[0] || (slow->cause != CAUSE_FILE && slow->cause != CAUSE_LOCK))
		TEXT_COPY_PLAIN(slow->brief, growth->name);
}

void detail_add_function(const char *function, const char *holder_function, struct slow_frame *slow)
{
	char old_brief[SLOW_BRIEF_BYTES], old_detail[SLOW_DETAIL_BYTES];

	memcpy(old_brief, slow->brief, sizeof(old_brief));
	memcpy(old_detail, slow->detail, sizeof(old_detail));
	TEXT_COPY_PLAIN(slow->function, function);

	struct text brief = TEXT_ON(slow->brief), detail = TEXT_ON(slow->detail);

	short_name_add(&brief, function);
	if (old_brief[0] && strcmp(old_brief, slow->brief) != 0 && brief.length + 2 + strlen(old_brief) < brief.capacity)
		text_format(&brief, ", %s", old_brief);
	text_format(&detail, "in %s; %s", slow->function, old_detail);
	if (holder_function)
		text_format(&detail, "; the holder was in %s", holder_function);
}
