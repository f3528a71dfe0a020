/* The hazards' threads, and the hazards that make threads and processes. */
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/game/hot/hot.h"
#include "tests/game/kit/kit.h"

#define REST_NS (25 * NS_PER_MS)
#define BRIEF_THREADS 4
#define CHILD_NS (5 * NS_PER_MS)

NAMED static void *live_briefly(void *ns)
{
	burn(*(const int64_t *)ns);
	return NULL;
}

static void churn_threads(struct hazard_counts *counts)
{
	int64_t lives_ns[BRIEF_THREADS] = { 0, 0, NS_PER_MS, counts->rounds % 8 * 2 * NS_PER_MS };
	pthread_t threads[BRIEF_THREADS];

	for (size_t i = 0; i < BRIEF_THREADS; i++)
		threads[i] = start_thread("brief", live_briefly, &lives_ns[i]);
	for (size_t i = 0; i < BRIEF_THREADS; i++)
		counts->harms += pthread_join(threads[i], NULL) != 0;
}

NAMED static void live_as_child(bool execs)
{
	burn(CHILD_NS);
	if (execs)
		execl("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done", (char *)NULL);
	_exit(execs ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void fork_children(struct hazard_counts *counts)
{
	int status;
	pid_t child = fork();

	require(child >= 0, "fork");
	if (child == 0)
		live_as_child(counts->rounds % 2 == 1);
	counts->harms += waitpid(child, &status, 0) != child || status != 0;
}

const struct hazard hazards[] = {
	{ "threads", NULL, churn_threads },
	{ "dlopen", NULL, load_plugins },
	{ "jit", NULL, run_generated_code },
	{ "fork", NULL, fork_children },
	{ "corrupt", NULL, corrupt_the_stack },
	{ "wild", NULL, lose_the_stack },
	{ "coroutine", NULL, run_coroutine },
	{ "sigprof", start_own_profiler, count_own_ticks },
	{ "reset", claim_urgent_signal, reset_signals },
	{ "no-perf", refuse_perf_events, look_for_timers },
	{ "sigwait", NULL, wait_for_any_signal },
	{ "eintr", NULL, sleep_poll_and_read },
};
const size_t hazard_count = COUNT_OF(hazards);

static struct runner {
	const struct hazard *hazard;
	pthread_t thread;
	struct hazard_counts counts;
} runners[COUNT_OF(hazards)];
static size_t runner_count;
static atomic_bool is_over;

NAMED static void *repeat_hazard(void *argument)
{
	struct runner *runner = argument;

	for (; !is_over; runner->counts.rounds++) {
		runner->hazard->round(&runner->counts);
		kit_sleep_for(REST_NS);
	}
	return NULL;
}

void hazards_prepare(uint32_t chosen)
{
	for (size_t i = 0; i < hazard_count; i++) {
		if (!(chosen >> i & 1))
			continue;
		runners[runner_count++].hazard = &hazards[i];
		if (hazards[i].prepare)
			hazards[i].prepare();
	}
}

void hazards_start(void)
{
	for (size_t i = 0; i < runner_count; i++)
		runners[i].thread = start_thread(runners[i].hazard->name, repeat_hazard, &runners[i]);
}

void hazards_stop(FILE *file)
{
	is_over = true;
	for (size_t i = 0; i < runner_count; i++) {
		const struct hazard_counts *counts = &runners[i].counts;

		pthread_join(runners[i].thread, NULL);
		if (file)
			fprintf(file, "{\"hazard\":\"%s\",\"rounds\":%u,\"harms\":%u,\"events\":%u}\n", runners[i].hazard->name,
			        counts->rounds, counts->harms, counts->events);
	}
}
