#include "os/sampler/timer_signal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "os/sampler/copy.h"
#include "os/sampler/registers.h"

#define SLOT_COUNT 256
#define AS_INDEX(perf, signal) REG_##signal,

enum slot_state {
	SLOT_FREE,
	SLOT_FILLING,
	SLOT_FULL,
};

struct slot {
	struct snapshot snapshot;
	unsigned char stack[SNAPSHOT_STACK_BYTES];
};

/* Never freed, since a handler may still be running after its timer has gone. The lowest free slot is taken, so most
 * are never touched. */
static struct slot *slots;
static _Atomic unsigned char states[SLOT_COUNT];
static _Atomic uint32_t lost;
static _Atomic int64_t sample_period_ns;
/* Snapshots from before this belong to an earlier sampler. */
static int64_t released_ns;

static void fill(struct slot *slot, const siginfo_t *info, const ucontext_t *context)
{
	struct snapshot *snapshot = &slot->snapshot;

	snapshot->sample.at_ns = clock_now_ns();
	snapshot->sample.tid = info->si_value.sival_int;
	snapshot->sample.doing = CAUSE_CPU;
	snapshot->sample.cpu_ns = (1 + (int64_t)info->si_overrun) * sample_period_ns;
#if SAMPLER_KNOWS_ARCHITECTURE
	static const uint8_t indexes[] = { FOR_EACH_REGISTER(AS_INDEX) };

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		snapshot->registers[i] = (uintptr_t)context->uc_mcontext.gregs[indexes[i]];
#else
	(void)context;
#endif
	snapshot->known_registers = ALL_REGISTERS;
	snapshot->pc = snapshot->registers[REGISTER_PC];
	snapshot->sp = snapshot->registers[REGISTER_SP];
	snapshot->stack = slot->stack;
	snapshot->stack_bytes = copy_memory(snapshot->sample.tid, slot->stack, snapshot->sp, sizeof(slot->stack));
}

static void on_signal(__attribute__((unused)) int number, siginfo_t *info, void *context)
{
	if (info->si_code != SI_TIMER)
		return;
	for (size_t i = 0; i < SLOT_COUNT; i++) {
		unsigned char state = SLOT_FREE;

		if (states[i] == SLOT_FREE && atomic_compare_exchange_strong(&states[i], &state, SLOT_FILLING)) {
			int error = errno;

			fill(&slots[i], info, context);
			states[i] = SLOT_FULL;
			errno = error;
			return;
		}
	}
	lost += 1 + info->si_overrun;
}

/* It also makes each call that the handler does, since the dynamic linker needs kilobytes of stack to bind one. */
bool timer_signal_can_copy(void)
{
	int64_t original = clock_now_ns(), copy = 0;

	*(volatile int *)&errno = 0;
	return copy_memory(gettid(), &copy, (uintptr_t)&original, sizeof(copy)) == sizeof(copy);
}

static bool is_ours(const struct sigaction *action)
{
	return action->sa_sigaction == on_signal;
}

bool timer_signal_is_ours(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && is_ours(&action);
}

/* Puts back what it displaced if the game has just set that. */
static bool replace_action(int number, const struct sigaction *expected, const struct sigaction *wanted)
{
	struct sigaction found;

	if (sigaction(number, NULL, &found) != 0 || found.sa_handler != expected->sa_handler ||
	    sigaction(number, wanted, &found) != 0)
		return false;
	if (found.sa_handler != expected->sa_handler)
		sigaction(number, &found, NULL);
	return found.sa_handler == expected->sa_handler;
}

/* Runtimes with tiny stacks give each thread an alternate one. No handler of the game's may run inside ours, since it
 * might never return. */
static struct sigaction our_action(void)
{
	struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };

	sigfillset(&action.sa_mask);
	return action;
}

static const struct sigaction by_default = { .sa_handler = SIG_DFL }, ignored = { .sa_handler = SIG_IGN };

bool timer_signal_reserve(void)
{
	if (!slots)
		slots = calloc(SLOT_COUNT, sizeof(*slots));
	return slots != NULL;
}

int timer_signal_claim(int64_t period_ns)
{
	struct sigaction ours = our_action();

	sample_period_ns = period_ns;
	/* Hardly any game uses this one. It is ignored by default, so it cannot kill a game that resets all its signals,
	 * and debuggers let it pass. */
	if (replace_action(SIGURG, &by_default, &ours))
		return SIGURG;
	/* Programs take theirs from either end of the range, and from the bottom most. */
	for (int number = SIGRTMAX - 6; number > SIGRTMIN + 8; number--)
		if (replace_action(number, &by_default, &ours))
			return number;
	return 0;
}

void timer_signal_discard(int number)
{
	struct sigaction ours = our_action();

	if (replace_action(number, &ours, &ignored))
		replace_action(number, &ignored, &ours);
}

void timer_signal_release(int number)
{
	struct sigaction ours = our_action();

	if (replace_action(number, &ours, &ignored))
		replace_action(number, &ignored, &by_default);
	released_ns = clock_now_ns();
}

static int compare_times(const void *a, const void *b)
{
	int64_t a_ns = slots[*(const size_t *)a].snapshot.sample.at_ns;
	int64_t b_ns = slots[*(const size_t *)b].snapshot.sample.at_ns;

	return (a_ns > b_ns) - (a_ns < b_ns);
}

void timer_signal_drain(struct sink *sink)
{
	size_t full[SLOT_COUNT] = { 0 }, count = 0;

	/* A later one might overtake one of the same thread's, in a slot that this loop has passed. */
	for (size_t i = 0; i < SLOT_COUNT; i++)
		if (states[i] == SLOT_FULL && slots[i].snapshot.sample.at_ns < sink->now_ns)
			full[count++] = i;
	qsort(full, count, sizeof(full[0]), compare_times);
	for (size_t i = 0; i < count; i++) {
		if (slots[full[i]].snapshot.sample.at_ns > released_ns)
			sink->visit(sink->context, &slots[full[i]].snapshot);
		states[full[i]] = SLOT_FREE;
	}
	sink->lost += atomic_exchange(&lost, 0);
}
