#include "session/intake/calls.h"

#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "base/ring.h"

/* A 32-bit game has few addresses to spare, and so few threads. */
#define LOGS_MAX (UINTPTR_MAX > UINT32_MAX ? 512 : 128)
#define LOG_CALLS 512
/* Once half of a ring is used, calls shorter than this are only summed, which keeps room for those that matter. */
#define NOTABLE_NS (100 * NS_PER_US)
/* Polls that find nothing and come this close together are one wait. */
#define SPIN_GAP_NS (30 * NS_PER_US)

/* Reading a thread's CPU clock is a system call. For this long after one, the thread is taken to have run on. */
#define CPU_READING_KEEPS_NS (10 * NS_PER_US)

#define LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define STORE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

/* Running totals that only the log's thread adds to. */
struct shared_sum {
	_Atomic uint64_t count, bytes;
	_Atomic int64_t ns, longest_ns;
};

struct logged_call {
	struct call call;
	const char *function;
};

struct call_log {
	int32_t tid;
	bool inside;
	int64_t failed_poll_end_ns;
	int64_t cpu_read_at_ns, off_processor_ns; /* The second is the one clock less the other, then. */
	uint64_t polled_value;
	/* The call in progress, so that a long one is seen before it ends. Its start is 0 between calls. */
	_Atomic int64_t open_start_ns, open_cpu_ns;
	_Atomic uint32_t open_kind;
	_Atomic uint32_t summed_calls;
	struct shared_sum sums[CALL_KIND_COUNT];
	struct ring ring;
	/* The reader's. */
	uint64_t summed_calls_taken;
	struct call_sums sums_taken;
	struct logged_call calls[LOG_CALLS];
};

/* Only the pages of logs that have had a thread are ever touched. An owner is 0 while the log is free, and negative
 * while it is being set up. */
static struct call_log logs[LOGS_MAX];
static _Atomic int32_t owners[LOGS_MAX];
static _Atomic size_t logs_touched;
static _Atomic bool recording;
/* Not _Thread_local: in a library that is loaded late, that allocates on each thread's first use. */
static pthread_key_t log_key;

bool calls_init(void)
{
	return pthread_key_create(&log_key, NULL) == 0;
}

void calls_enable(bool enabled)
{
	recording = enabled;
}

static __attribute__((noinline)) struct call_log *claim_log(void)
{
	for (size_t index = 0; index < LOGS_MAX; index++) {
		struct call_log *log = &logs[index];
		int32_t none = 0;

		if (LOAD(owners[index]) || !atomic_compare_exchange_strong(&owners[index], &none, -1))
			continue;
		if (pthread_setspecific(log_key, log) != 0) {
			owners[index] = 0;
			return NULL;
		}
		log->tid = gettid();
		log->inside = false;
		log->cpu_read_at_ns = 0;
		STORE(log->open_start_ns, 0);
		RING_INIT_ON(&log->ring, log->calls);
		owners[index] = log->tid;
		for (size_t touched = logs_touched; touched <= index;)
			atomic_compare_exchange_weak(&logs_touched, &touched, index + 1);
		return log;
	}
	return NULL;
}

static inline int64_t cpu_ns_at(struct call_log *log, int64_t now_ns)
{
	if (now_ns - log->cpu_read_at_ns > CPU_READING_KEEPS_NS) {
		log->cpu_read_at_ns = now_ns;
		log->off_processor_ns = now_ns - clock_thread_cpu_ns();
	}
	return now_ns - log->off_processor_ns;
}

static ALWAYS_INLINE void begin(struct timing *timing, enum call_kind kind, const char *function, bool clocked)
{
	struct call_log *log = NULL;

	if (LOAD(recording)) {
		log = pthread_getspecific(log_key);
		log = log ? log : claim_log();
	}
	timing->function = function;
	timing->call = (struct call){ .count = 1, .kind = kind };
	timing->log = log && !log->inside ? log : NULL;
	if (!timing->log)
		return;
	log->inside = true;
	timing->call.start_ns = clock_now_ns();
	timing->call.cpu_start_ns = clocked ? cpu_ns_at(log, timing->call.start_ns) : ABSENT;
	STORE(log->open_kind, kind);
	STORE(log->open_cpu_ns, timing->call.cpu_start_ns);
	atomic_store_explicit(&log->open_start_ns, timing->call.start_ns, memory_order_release);
}

void timing_begin(struct timing *timing, enum call_kind kind, const char *function)
{
	begin(timing, kind, function, true);
}

void timing_begin_light(struct timing *timing, enum call_kind kind, const char *function)
{
	begin(timing, kind, function, false);
}

void timing_charge_us(struct timing *timing)
{
	if (!timing->log)
		return;

	int64_t own_ns = clock_now_ns() - timing->call.start_ns;

	/* A long stay was a wait that the driver moved into our submit, or a turn lost to another thread. */
	if (own_ns > NOTABLE_NS && timing->call.cpu_start_ns != ABSENT)
		own_ns = clock_thread_cpu_ns() - timing->call.cpu_start_ns;
	timing->call.own_ns = (uint32_t)MIN(own_ns, UINT32_MAX);
}

void timing_charge_us_all(struct timing *timing)
{
	timing->call.kind = CALL_OVERLAY;
	if (timing->log)
		STORE(timing->log->open_kind, CALL_OVERLAY);
}

static __attribute__((noinline)) void add_to_sums(struct call_log *log, const struct call *call)
{
	struct shared_sum *sum = &log->sums[call->kind];
	int64_t length_ns = call->end_ns - call->start_ns;

	STORE(sum->count, LOAD(sum->count) + call->count);
	STORE(sum->bytes, LOAD(sum->bytes) + (call_has_bytes(call->kind) ? call->bytes : 0));
	STORE(sum->ns, LOAD(sum->ns) + length_ns);
	if (length_ns > LOAD(sum->longest_ns))
		STORE(sum->longest_ns, length_ns);
	atomic_store_explicit(&log->summed_calls, LOAD(log->summed_calls) + 1, memory_order_release);
}

void timing_end(struct timing *timing)
{
	struct call_log *log = timing->log;
	struct call *call = &timing->call;

	if (!log)
		return;
	call->end_ns = clock_now_ns();
	call->cpu_end_ns = call->cpu_start_ns == ABSENT ? ABSENT : cpu_ns_at(log, call->end_ns);
	if (call->not_ready && call->cpu_start_ns == ABSENT && call->start_ns - log->failed_poll_end_ns < SPIN_GAP_NS)
		call->start_ns = log->failed_poll_end_ns;
	log->failed_poll_end_ns = call->not_ready ? call->end_ns : 0;

	bool crowded = LOAD(log->ring.written) - LOAD(log->ring.read) >= LOG_CALLS / 2;
	bool notable = call->presents || call->end_ns - call->start_ns >= NOTABLE_NS;
	struct logged_call *record = !crowded || notable ? ring_claim(&log->ring) : NULL;

	if (record) {
		record->call = *call;
		record->function = timing->function;
		ring_publish(&log->ring);
	} else {
		add_to_sums(log, call);
	}
	log->inside = false;
	/* Last, since this is what hands the log on if the thread ends now. */
	atomic_store_explicit(&log->open_start_ns, 0, memory_order_release);
}

bool timing_repeats(struct timing *timing, uint64_t value)
{
	bool repeats = timing->log && timing->log->polled_value == value;

	if (timing->log)
		timing->log->polled_value = value;
	return repeats;
}

int32_t timing_tid(const struct timing *timing)
{
	return timing->log ? timing->log->tid : gettid();
}

int32_t calls_next_thread(size_t *cursor)
{
	while (*cursor < logs_touched) {
		struct call_log *log = &logs[*cursor];
		int32_t owner = owners[(*cursor)++];

		if (owner > 0 &&
		    (ring_peek(&log->ring) || LOAD(log->open_start_ns) || LOAD(log->summed_calls) != log->summed_calls_taken))
			return owner;
	}
	return 0;
}

static const struct call_sums *take_sums(struct call_log *log)
{
	static struct call_sums fresh;
	uint32_t summed_calls = atomic_load_explicit(&log->summed_calls, memory_order_acquire);

	if (summed_calls == log->summed_calls_taken)
		return NULL;
	log->summed_calls_taken = summed_calls;
	for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
		struct shared_sum *sum = &log->sums[kind];
		struct work_mark *taken = &log->sums_taken.kinds[kind];

		fresh.kinds[kind] = (struct work_mark){
			.count = LOAD(sum->count) - taken->count,
			.bytes = LOAD(sum->bytes) - taken->bytes,
			.ns = LOAD(sum->ns) - taken->ns,
			.longest_ns = atomic_exchange(&sum->longest_ns, 0),
		};
		work_mark_add(taken, &fresh.kinds[kind]);
	}
	return &fresh;
}

/* Its start is 0 if there is none. */
static struct call read_open_call(struct call_log *log)
{
	struct call open = { .start_ns = log->open_start_ns };

	open.kind = log->open_kind;
	open.cpu_start_ns = log->open_cpu_ns;
	return open.start_ns == log->open_start_ns ? open : (struct call){ 0 };
}

static struct calls_since take_calls(struct call_log *log, int64_t until_ns)
{
	static struct call taken[LOG_CALLS + 1];
	static const char *functions[LOG_CALLS + 1];
	struct calls_since since = { .calls = taken, .sums = take_sums(log), .functions = functions };
	/* Read before the ring, so that a call which ends meanwhile is found in one of the two. */
	struct call open = read_open_call(log);
	const struct logged_call *next;

	while ((next = ring_peek(&log->ring)) && next->call.end_ns <= until_ns && since.count < LOG_CALLS) {
		functions[since.count] = next->function;
		taken[since.count++] = next->call;
		ring_release(&log->ring);
	}
	if (next)
		open = next->call;
	if (open.start_ns && open.start_ns < until_ns && (!since.count || open.start_ns >= taken[since.count - 1].end_ns)) {
		open.end_ns = until_ns;
		open.own_ns = 0;
		open.unfinished = true;
		functions[since.count] = NULL;
		taken[since.count++] = open;
	}
	return since;
}

struct calls_since calls_take(int32_t tid, int64_t until_ns, bool ended)
{
	for (size_t index = 0, count = logs_touched; index < count; index++) {
		if (owners[index] != tid)
			continue;

		struct calls_since since = take_calls(&logs[index], until_ns);

		if (ended)
			owners[index] = 0;
		return since;
	}
	return (struct calls_since){ 0 };
}
