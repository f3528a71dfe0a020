#include "session/intake/api.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "config/switches.h"
#include "include/culprit.h"
#include "session/intake/intake.h"

/* A thread's CPU clock takes a system call to read. Between zone edges this close, the thread is assumed to run. */
#define UNCLOCKED_NS (200 * NS_PER_US)
/* Keeps sums of marks from overflowing. */
#define MARK_NS_MAX (3600 * NS_PER_S)
#define MARK_AMOUNT_MAX (UINT64_C(1) << 40)

static void release_caller(void *caller)
{
	((struct caller *)caller)->is_in_use = false;
}

/* Returns NULL if there are too many threads. */
static struct caller *this_caller(void)
{
	struct caller *caller = pthread_getspecific(intake.api.caller_key);

	for (size_t i = 0; !caller && i < ZONE_THREADS_MAX; i++) {
		if (intake.api.callers[i].is_in_use || atomic_exchange(&intake.api.callers[i].is_in_use, true))
			continue;
		caller = &intake.api.callers[i];
		caller->tid = gettid();
		caller->depth = caller->sent_depth = 0;
		caller->edge_ns = 0;
		if (pthread_setspecific(intake.api.caller_key, caller) != 0) {
			release_caller(caller);
			return NULL;
		}
	}
	return caller;
}

static void send_note(struct note *note, const char *text)
{
	struct caller *caller = this_caller();

	if (caller)
		caller->meters.messages += note->kind == NOTE_MESSAGE;
	note->tid = caller ? caller->tid : gettid();
	note->at_ns = clock_now_ns();
	api_notes_push(&intake.api.notes, note, text);
}

static const char *or_unnamed(const char *name)
{
	return name && *name ? name : "unnamed";
}

static void on_segment(const char *name)
{
	send_note(&(struct note){ .kind = NOTE_SEGMENT }, or_unnamed(name));
}

static void on_scene(const char *name)
{
	send_note(&(struct note){ .kind = NOTE_SCENE }, or_unnamed(name));
}

static void on_message(const char *text)
{
	if (text && *text)
		send_note(&(struct note){ .kind = NOTE_MESSAGE }, text);
}

void api_count_allocation(uint64_t bytes)
{
	struct caller *caller = intake.api.has_key ? pthread_getspecific(intake.api.caller_key) : NULL;

	if (caller) {
		caller->meters.allocations++;
		caller->meters.allocated_bytes += MIN(bytes, MARK_AMOUNT_MAX);
	}
}

static void on_allocated(const char *pool, uint64_t bytes)
{
	api_count_allocation(bytes);
	if (!api_sizes_change_pool(&intake.api.sizes, pool, bytes, 1))
		intake.api.notes.dropped++;
}

static void on_freed(const char *pool, uint64_t bytes)
{
	if (!api_sizes_change_pool(&intake.api.sizes, pool, bytes, -1))
		intake.api.notes.dropped++;
}

static void on_set_size(const char *name, uint64_t bytes)
{
	if (!api_sizes_set(&intake.api.sizes, name, bytes))
		intake.api.notes.dropped++;
}

static void read_clocks(struct caller *caller)
{
	int64_t now_ns = clock_now_ns(), since_ns = now_ns - caller->edge_ns;

	caller->meters.cpu_ns = since_ns < UNCLOCKED_NS ? caller->meters.cpu_ns + since_ns : clock_thread_cpu_ns();
	caller->edge_ns = now_ns;
}

static void on_zone_begin(const char *name)
{
	struct caller *caller = this_caller();

	if (!caller || caller->depth++ >= ZONE_DEPTH_MAX) {
		if (caller)
			caller->dropped++;
		intake.api.notes.dropped++;
		return;
	}

	struct open_zone *zone = &caller->zones[caller->depth - 1];

	api_copy_text(zone->name, sizeof(zone->name), or_unnamed(name));
	read_clocks(caller);
	zone->start_ns = caller->edge_ns;
	zone->at_start = caller->meters;
}

static bool send_zone(struct caller *caller, enum note_kind kind, uint32_t depth)
{
	const struct open_zone *zone = &caller->zones[depth];
	int64_t at_ns = kind == NOTE_ZONE ? caller->edge_ns : zone->start_ns;
	const struct note note = {
		.kind = kind,
		.tid = caller->tid,
		.at_ns = at_ns,
		.length_ns = at_ns - zone->start_ns,
		.zone = { depth, caller->dropped, zone->at_start, caller->meters },
	};

	if (!api_notes_push(&intake.api.notes, &note, zone->name))
		return false;
	caller->dropped = 0;
	return true;
}

/* A zone with no children takes one note. A zone is sent after its parents, so that its path is known. */
static void on_zone_end(void)
{
	struct caller *caller = pthread_getspecific(intake.api.caller_key);

	if (!caller || caller->depth == 0 || --caller->depth >= ZONE_DEPTH_MAX)
		return;

	uint32_t depth = (uint32_t)caller->depth;

	read_clocks(caller);
	while (caller->sent_depth < depth && send_zone(caller, NOTE_ZONE_OPEN, caller->sent_depth))
		caller->sent_depth++;
	if (caller->sent_depth < depth || !send_zone(caller, NOTE_ZONE, depth))
		caller->dropped++;
	caller->sent_depth = MIN(caller->sent_depth, depth);
}

static void on_mark(const char *name, int64_t time_ns, uint64_t count, uint64_t bytes)
{
	struct note note = {
		.kind = NOTE_MARK,
		.length_ns = CLAMP(time_ns, 0, MARK_NS_MAX),
		.count = MIN(count, MARK_AMOUNT_MAX),
		.bytes = MIN(bytes, MARK_AMOUNT_MAX),
	};

	send_note(&note, or_unnamed(name));
}

static int64_t on_gpu_busy_ns(void)
{
	if (!intake.api.wants_gpu_time)
		intake.api.wants_gpu_time = true;
	return intake.api.has_gpu_time ? intake.api.gpu_busy_ns : ABSENT;
}

static int on_switch(const char *name)
{
	int place = name ? switches_find(name) : -1;
	uint32_t bit = place < 0 ? 0 : UINT32_C(1) << place;

	if (bit & ~atomic_load_explicit(&intake.settings.switches_read, memory_order_relaxed))
		intake.settings.switches_read |= bit;
	return (bit & atomic_load_explicit(&intake.settings.switches_on, memory_order_relaxed)) != 0;
}

static void create_key(void)
{
	intake.api.has_key = pthread_key_create(&intake.api.caller_key, release_caller) == 0;
}

const struct culprit_table *api_table(void)
{
	static const struct culprit_table table = {
		.size = sizeof(table),
		.version = CULPRIT_TABLE_VERSION,
		.segment = on_segment,
		.scene = on_scene,
		.message = on_message,
		.zone_begin = on_zone_begin,
		.zone_end = on_zone_end,
		.mark = on_mark,
		.set_size = on_set_size,
		.allocated = on_allocated,
		.freed = on_freed,
		.gpu_busy_ns = on_gpu_busy_ns,
		.switch_is_on = on_switch,
	};
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, create_key);
	return intake.api.has_key ? &table : NULL;
}
