#include "core/blame/detail.h"

#include <string.h>

#include "base/text.h"
#include "core/blame/wait_sites.h"
#include "core/profile/short_name.h"

/* Other processes' CPU time comes in steps of 10 ms, so one step proves nothing. */
#define OTHERS_LEAST_NS (15 * NS_PER_MS)

/* What a cause's describer works from, and writes to. */
struct account {
	const struct evidence *evidence;
	const struct culprit *culprit;
	const struct slow_frame *slow;
	/* The culprit's calls and counts that go with the cause. */
	struct totals_of kinds[CALL_KIND_COUNT];
	const struct totals_of *longest; /* NULL if there was no call. */
	struct text brief, detail;
};

static void gather_frame(struct account *account, const struct frame *frame)
{
	enum cause cause = account->slow->cause;

	for (const struct totals_of *totals = frame->tallies; totals; totals = totals->next) {
		struct totals_of *sum = &account->kinds[totals->kind];
		/* A wait for the GPU may be made in any call that needs it to finish. */
		bool is_of_cause = call_cause(totals->kind) == cause ||
		                   (cause == CAUSE_GPU && (totals->kind == CALL_DISPLAY || totals->kind == CALL_SUBMIT));

		if (totals->tid != account->slow->tid && totals->kind != CALL_SWAPCHAIN)
			continue;
		work_mark_add(&sum->mark, &totals->mark);
		sum->has_cache |= totals->has_cache;
		sum->cache_hits += totals->cache_hits;
		sum->cache_misses += totals->cache_misses;
		if (is_of_cause && totals->function &&
		    (!account->longest || totals->mark.longest_ns > account->longest->mark.longest_ns))
			account->longest = totals;
	}
}

static struct text *next_phrase(struct account *account)
{
	if (account->detail.length)
		text_add(&account->detail, ", ");
	return &account->detail;
}

/* "12 allocations totalling 96 MiB" */
static void add_mark(struct account *account, enum call_kind kind, const char *noun)
{
	const struct work_mark *mark = &account->kinds[kind].mark;

	if (!mark->count)
		return;
	text_add_counted(next_phrase(account), mark->count, noun);
	if (mark->bytes) {
		text_add(&account->detail, mark->count == 1 ? " of " : " totalling ");
		text_add_size(&account->detail, mark->bytes);
	}
}

static void add_longest(struct account *account)
{
	if (!account->longest)
		return;
	text_add(&account->detail, account->detail.length ? ", the longest " : "");
	text_add_duration(&account->detail, account->longest->mark.longest_ns);
	text_format(&account->detail, " in %s", account->longest->function);
}

/* "84 ms " and the words. */
static void add_time(struct account *account, const char *words)
{
	text_add_duration(next_phrase(account), account->slow->parts.ns[account->slow->cause]);
	text_format(&account->detail, " %s", words);
}

static void describe_pipeline(struct account *account)
{
	const struct totals_of *pipelines = &account->kinds[CALL_PIPELINE];
	uint64_t compiles = pipelines->mark.count ? pipelines->mark.count : account->kinds[CALL_SHADER].mark.count;

	if (compiles)
		text_add_counted(&account->brief, compiles, "compile");
	add_mark(account, CALL_PIPELINE, "pipeline");
	add_mark(account, CALL_SHADER, "shader module");
	add_longest(account);
	if (account->longest && account->longest->pipeline_name[0])
		text_format(&account->detail, " for \"%s\"", account->longest->pipeline_name);
	if (pipelines->cache_hits + pipelines->cache_misses)
		text_format(next_phrase(account), "%u of %u missed the pipeline cache%s", pipelines->cache_misses,
		            pipelines->cache_hits + pipelines->cache_misses,
		            pipelines->has_cache ? "" : " (the game passed none)");
}

static void describe_resource(struct account *account)
{
	if (account->kinds[CALL_ALLOCATION].mark.bytes)
		text_add_size(&account->brief, account->kinds[CALL_ALLOCATION].mark.bytes);
	add_mark(account, CALL_ALLOCATION, "allocation");
	add_mark(account, CALL_MAP, "map");
	add_mark(account, CALL_CREATION, "new resource");
	add_mark(account, CALL_UPKEEP, "upkeep call");
	add_longest(account);
}

static void describe_gpu(struct account *account)
{
	const struct thread_state *driver = account->culprit->driver_thread;

	/* The wait itself may have been another thread's. */
	if (account->longest && account->longest->mark.longest_ns >= account->slow->parts.ns[CAUSE_GPU] / 20)
		add_longest(account);
	if (account->slow->gpu_ns != ABSENT) {
		text_add(next_phrase(account), "the frame's own batches took ");
		text_add_duration(&account->detail, account->slow->gpu_ns);
	}
	if (driver && account->culprit->driver_ns >= NS_PER_MS) {
		text_add(&account->brief, "in the driver");
		text_format(next_phrase(account), "the driver's own thread %s (%d) ran for ", driver->name, driver->tid);
		text_add_duration(&account->detail, account->culprit->driver_ns);
		text_add(&account->detail, " more than usual");
	}
}

static const struct wait_site *find_wait_site(const struct account *account)
{
	const struct thread_state *thread = account->culprit->thread;

	return thread ? wait_sites_find(thread, account->slow->cause, account->evidence->window) : NULL;
}

static void describe_file(struct account *account)
{
	const struct wait_site *site = find_wait_site(account);
	uint64_t read_bytes = account->kinds[CALL_FILE_READ].mark.bytes,
			 disk_bytes = account->kinds[CALL_DISK_READ].mark.bytes;
	uint64_t written_bytes = account->kinds[CALL_FILE_WRITE].mark.bytes;
	bool maps = disk_bytes > 2 * read_bytes && account->kinds[CALL_MAJOR_FAULT].mark.count;

	if (site && site->where.file[0]) {
		const char *slash = strrchr(site->where.file, '/');

		text_add(&account->brief, slash ? slash + 1 : site->where.file);
		text_add(&account->detail, site->where.file);
	} else if (read_bytes || written_bytes || disk_bytes) {
		text_add_size(&account->brief, MAX(MAX(read_bytes, written_bytes), disk_bytes));
	}
	add_mark(account, CALL_FILE_READ, "read");
	if (maps || (!read_bytes && !written_bytes && !disk_bytes && !site))
		add_mark(account, maps ? CALL_MAJOR_FAULT : CALL_FAULT, "mapped-file fault");
	if (disk_bytes) {
		text_add_size(next_phrase(account), disk_bytes);
		text_add(&account->detail, " from the disk");
	} else if (read_bytes > written_bytes) {
		text_add(next_phrase(account), "from the page cache or the network");
	}
	add_mark(account, CALL_FILE_WRITE, "write");
	if (written_bytes && !account->kinds[CALL_FILE_WRITE].mark.count) {
		text_add_size(next_phrase(account), written_bytes);
		text_add(&account->detail, " written");
	}
	if (site && site->where.syncing)
		text_add(next_phrase(account), "waiting for a sync");
}

static void describe_paging(struct account *account)
{
	uint64_t faults = account->kinds[CALL_FAULT].mark.count + account->kinds[CALL_MAJOR_FAULT].mark.count;

	if (!faults) {
		add_time(account, "mapping or unmapping memory");
		return;
	}
	text_add_counted(&account->brief, faults, "fault");
	text_add_counted(&account->detail, faults, "page fault");
	add_mark(account, CALL_MAJOR_FAULT, "major fault");
}

static void describe_lock(struct account *account)
{
	const struct wait_site *site = find_wait_site(account);
	const struct thread_state *holder = site ? threads_find(account->evidence->threads, site->where.holder) : NULL;
	struct activity_times times = { 0 };

	add_time(account, holder ? "at a mutex" : "at a mutex whose holder is not known");
	if (!holder)
		return;
	text_format(&account->brief, "held by %s", holder->name);
	text_format(&account->detail, " held by %s (%d)", holder->name, holder->tid);
	timeline_sum(&holder->timeline,
	             timeline_longest_spell(&account->culprit->thread->timeline, account->evidence->window,
	                                    ACTIVITY_BIT(CAUSE_LOCK)),
	             account->evidence->gpu_busy, &times);

	const char *words = cause_kinds[activity_times_largest_cause(&times, ACTIVITIES_ANYTHING)].doing;

	if (words)
		text_format(&account->detail, ", which was %s", words);
}

/* The thread of this process that ran most on the processor that the victim waited for. Adds up what all of them ran
 * there. */
static const struct thread_state *find_rival(const struct account *account, int64_t *rivals_ns)
{
	const struct thread_state *victim = account->culprit->thread, *rival = NULL;
	int64_t most_ns = 0;

	for (size_t i = 0; victim && i < account->evidence->threads->count; i++) {
		const struct thread_state *thread = account->evidence->threads->all[i];

		/* A driver's threads share their work, and take nothing from one another. */
		if (thread == victim || (victim->owner == OWNER_DRIVER && thread->owner == OWNER_DRIVER))
			continue;

		int64_t ran_ns = timeline_taken_ns(&victim->timeline, &thread->timeline, account->evidence->window);

		*rivals_ns += ran_ns;
		if (ran_ns > most_ns) {
			most_ns = ran_ns;
			rival = thread;
		}
	}
	return rival;
}

/* A CPU quota, a hypervisor and interrupts keep a thread waiting too, with no other process at work. */
static bool others_ran_enough(const struct account *account, const struct pressure_rise *rise)
{
	int64_t waited_ns = MIN(account->slow->parts.ns[CAUSE_PREEMPTED], rise->span.end_ns - rise->span.start_ns);

	return rise->others_ns != ABSENT && rise->others_ns >= MAX(waited_ns / 2, OTHERS_LEAST_NS);
}

static void describe_preempted(struct account *account)
{
	struct pressure_rise rise = pressure_rise_in(account->evidence->pressure, account->evidence->frame->span);
	int64_t rivals_ns = 0;
	const struct thread_state *rival = find_rival(account, &rivals_ns);

	add_time(account, "ready to run");
	if (rival && 2 * rivals_ns >= account->slow->parts.ns[CAUSE_PREEMPTED]) {
		text_format(&account->brief, "by %s", rival->name);
		text_format(&account->detail, " while this process's own threads had the processor, %s (%d) most", rival->name,
		            rival->tid);
	} else if (others_ran_enough(account, &rise)) {
		text_add(&account->brief, "by another process");
		text_add(&account->detail, " while another process had the processor");
	} else {
		text_add(&account->detail, "; what had the processor was not seen");
	}
	if (rise.waited_ns != ABSENT)
		text_format(next_phrase(account), "CPU pressure (PSI) %.0f%%",
		            MIN(100 * (double)rise.waited_ns / (double)(rise.span.end_ns - rise.span.start_ns), 100));
}

static void describe_cpu(struct account *account)
{
	const struct thread_state *thread = account->culprit->thread;
	struct activity_times times = { 0 };

	if (thread)
		timeline_sum(&thread->timeline, account->evidence->frame->span, NULL, &times);
	add_time(account, times.ns[ACTIVITY_KERNEL] > times.ns[CAUSE_CPU] ? "running, mostly in system calls"
	                                                                  : "in the game's own code");
}

static void describe_other(struct account *account)
{
	const struct slow_frame *slow = account->slow;

	if (slow->cause == CAUSE_HANDOFF)
		add_time(account, "waiting for a process, or a thread, that was not seen to be held up");
	else if (slow->cause == CAUSE_STOPPED)
		add_time(account, "with the whole process stopped");
	else if (slow->cause == CAUSE_OVERLAY)
		add_time(account, account->longest ? "while the driver compiled the HUD's shaders" : "in Culprit's own work");
	else if (slow->cause != CAUSE_UNATTRIBUTED)
		add_longest(account);
	else if (slow->parts.ns[CAUSE_UNATTRIBUTED] >= slow->length_ns / 10)
		add_time(account, "in which the thread was not seen");
	else
		text_add(&account->detail, "no one part grew by a quarter of the excess");
}

static void describe(struct account *account)
{
	static void (*const describers[CAUSE_COUNT])(struct account *) = {
		[CAUSE_PIPELINE] = describe_pipeline, [CAUSE_RESOURCE] = describe_resource,   [CAUSE_GPU] = describe_gpu,
		[CAUSE_CPU] = describe_cpu,           [CAUSE_FILE] = describe_file,           [CAUSE_PAGING] = describe_paging,
		[CAUSE_LOCK] = describe_lock,         [CAUSE_PREEMPTED] = describe_preempted,
	};
	enum cause cause = account->slow->cause;
	const char *doing = cause_kinds[cause].doing;

	(describers[cause] ? describers[cause] : describe_other)(account);
	if (account->kinds[CALL_SWAPCHAIN].mark.count && account->slow->cause != CAUSE_SWAPCHAIN && account->detail.length)
		text_add(next_phrase(account), "just after the swapchain was rebuilt");
	if (!account->detail.length)
		add_time(account, doing ? doing : "of the frame");
}

void detail_write(const struct evidence *evidence, const struct culprit *culprit, struct slow_frame *slow)
{
	struct account account = {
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
	gather_frame(&account, evidence->frame);
	for (size_t i = 0; i < evidence->earlier_count && slow->tid != evidence->frame->tid; i++)
		gather_frame(&account, evidence->earlier[i]);
	describe(&account);
	if (!account.brief.length && slow->tid != evidence->frame->tid && slow->thread[0])
		text_format(&account.brief, "on %s", slow->thread);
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
	/* A file's name, or a lock's holder, says more. */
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
