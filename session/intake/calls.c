#include "session/intake/calls.h"

#include <unistd.h>

bool calls_init(struct call_logs *logs)
{
	return pthread_key_create(&logs->key, NULL) == 0;
}

void calls_finish(struct call_logs *logs)
{
	pthread_key_delete(logs->key);
	while (logs->touched)
		logs->owners[--logs->touched] = 0;
}

struct call_log *calls_claim_log(struct call_logs *logs)
{
	for (size_t index = 0; index < CALL_LOGS_MAX; index++) {
		struct call_log *log = &logs->of[index];
		int32_t none = 0;

		if (logs->owners[index] || !atomic_compare_exchange_strong(&logs->owners[index], &none, -1))
			continue;
		if (pthread_setspecific(logs->key, log) != 0) {
			logs->owners[index] = 0;
			return NULL;
		}
		log->tid = gettid();
		log->inside = false;
		log->cpu_read_at_ns = 0;
		log->open_start_ns = 0;
		RING_INIT_ON(&log->ring, log->calls);
		logs->owners[index] = log->tid;
		for (size_t touched = logs->touched; touched <= index;)
			atomic_compare_exchange_weak(&logs->touched, &touched, index + 1);
		return log;
	}
	return NULL;
}

int32_t calls_next_thread(struct call_logs *logs, size_t *cursor)
{
	while (*cursor < logs->touched) {
		struct call_log *log = &logs->of[*cursor];
		int32_t owner = logs->owners[(*cursor)++];

		if (owner > 0 && (ring_peek(&log->ring) || log->open_start_ns || log->summed_calls != log->summed_calls_taken))
			return owner;
	}
	return 0;
}

static const struct call_sums *take_sums(struct call_log *log, struct call_sums *fresh)
{
	uint32_t summed_calls = atomic_load_explicit(&log->summed_calls, memory_order_acquire);

	if (summed_calls == log->summed_calls_taken)
		return NULL;
	log->summed_calls_taken = summed_calls;
	for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
		struct shared_sum *sum = &log->sums[kind];
		struct work_mark *taken = &log->sums_taken.kinds[kind];

		fresh->kinds[kind] = (struct work_mark){
			.count = sum->count - taken->count,
			.bytes = sum->bytes - taken->bytes,
			.ns = sum->ns - taken->ns,
			.longest_ns = atomic_exchange(&sum->longest_ns, 0),
		};
		work_mark_add(taken, &fresh->kinds[kind]);
	}
	return fresh;
}

/* Returns the call in progress. Its start_ns is 0 if there is none. */
static struct call read_open_call(struct call_log *log)
{
	struct call open = { .start_ns = log->open_start_ns };

	open.kind = log->open_kind;
	open.cpu_start_ns = log->open_cpu_ns;
	return open.start_ns == log->open_start_ns ? open : (struct call){ 0 };
}

static struct calls_since take_calls(struct call_logs *logs, struct call_log *log, int64_t until_ns)
{
	struct call *taken = logs->taken;
	struct calls_since since = { .calls = taken,
		                         .sums = take_sums(log, &logs->taken_sums),
		                         .functions = logs->taken_functions };
	/* Read the open call before the ring, so that a call which ends meanwhile is found in one of the two. */
	struct call open = read_open_call(log);
	const struct logged_call *next;

	while ((next = ring_peek(&log->ring)) && next->call.end_ns <= until_ns && since.count < CALL_LOG_CALLS) {
		logs->taken_functions[since.count] = next->function;
		taken[since.count++] = next->call;
		ring_release(&log->ring);
	}
	if (next)
		open = next->call;
	if (open.start_ns && open.start_ns < until_ns && (!since.count || open.start_ns >= taken[since.count - 1].end_ns)) {
		open.end_ns = until_ns;
		open.own_ns = 0;
		open.unfinished = true;
		logs->taken_functions[since.count] = NULL;
		taken[since.count++] = open;
	}
	return since;
}

struct calls_since calls_take(struct call_logs *logs, int32_t tid, int64_t until_ns, bool ended)
{
	for (size_t index = 0, count = logs->touched; index < count; index++) {
		if (logs->owners[index] != tid)
			continue;

		struct calls_since since = take_calls(logs, &logs->of[index], until_ns);

		if (ended)
			logs->owners[index] = 0;
		return since;
	}
	return (struct calls_since){ 0 };
}
