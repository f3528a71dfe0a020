/* Most calls that can take long carry the thread's CPU clock at both ends, as each look does. Between two such points
 * the time on the processor is exact, so the stretch between two looks is cut at them into pieces:
 *
 *     look    vkQueueSubmit      vkQueuePresentKHR     look
 *      |  gap  |-- call --|  gap  |------ call ------|--|
 *
 * A call's piece belongs to the call. A gap's piece holds the game's own code, and the calls without a CPU clock. */
#include "core/history.h"

#include "base/macros.h"
#include "base/text.h"

static bool is_clocked(const struct call *call)
{
	return call->cpu_start_ns != ABSENT;
}

/* Moves the history on to the point, and returns the piece in between with its time on the processor. */
static struct slice cut_piece(struct history *history, int64_t at_ns, int64_t cpu_ns, float *running_ns)
{
	struct slice piece = { .start_ns = history->at_ns, .end_ns = MAX(at_ns, history->at_ns) };

	*running_ns = (float)CLAMP(cpu_ns - history->cpu_ns, 0, piece.end_ns - piece.start_ns);
	history->at_ns = piece.end_ns;
	history->cpu_ns = MAX(cpu_ns, history->cpu_ns);
	return piece;
}

static void add_call(struct history *history, const struct call *call, int64_t cpu_end_ns)
{
	float running_ns;
	struct slice piece = cut_piece(history, call->end_ns, cpu_end_ns, &running_ns);
	float length_ns = (float)(piece.end_ns - piece.start_ns);
	float own_ns = MIN((float)call->own_ns, length_ns);
	float blocked_ns = call->kind == CALL_SUBMIT ? length_ns - MAX(running_ns, own_ns) : 0;

	piece.mix.ns[CAUSE_OVERLAY] = own_ns;
	piece.mix.ns[ACTIVITY_SUBMIT_BLOCKED] = blocked_ns;
	piece.mix.ns[call_cause(call->kind)] = length_ns - own_ns - blocked_ns;
	timeline_add(&history->timeline, &piece, call->presents && piece.start_ns == call->start_ns);
}

/* `in_calls` is time in calls that has no piece yet. What fits in this one is taken from it. */
static void add_gap(struct history *history, int64_t at_ns, int64_t cpu_ns, struct mix *in_calls)
{
	float running_ns;
	struct slice piece = cut_piece(history, at_ns, cpu_ns, &running_ns);
	float left_ns = (float)(piece.end_ns - piece.start_ns);

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		float taken_ns = MIN(in_calls->ns[cause], left_ns);

		piece.mix.ns[cause] = taken_ns;
		in_calls->ns[cause] -= taken_ns;
		left_ns -= taken_ns;
		running_ns = MAX(running_ns - taken_ns, 0);
	}
	piece.mix.ns[CAUSE_CPU] = running_ns;
	piece.mix.ns[CAUSE_UNATTRIBUTED] = left_ns - running_ns;
	timeline_add(&history->timeline, &piece, false);
}

/* A thread's past before its first look is known only from its calls. */
static void begin(struct history *history, const struct look *look, const struct calls_since *since)
{
	history->at_ns = look->at_ns;
	history->cpu_ns = look->cpu_ns;
	for (size_t i = since->count; i-- > 0;) {
		if (is_clocked(&since->calls[i])) {
			history->at_ns = since->calls[i].start_ns;
			history->cpu_ns = since->calls[i].cpu_start_ns;
		}
	}
}

void history_advance(struct history *history, const struct look *look, const struct calls_since *since)
{
	struct mix in_calls = { 0 };

	if (look->name)
		TEXT_COPY_PLAIN(history->name, look->name);
	if (!history->at_ns)
		begin(history, look, since);
	history->ended = look->cpu_ns == ABSENT;
	for (enum call_kind kind = 0; since->sums && kind < CALL_KIND_COUNT; kind++)
		in_calls.ns[call_cause(kind)] += (float)since->sums->kinds[kind].ns;

	for (const struct call *call = since->calls; call < since->calls + since->count; call++) {
		if (is_clocked(call)) {
			add_gap(history, call->start_ns, call->cpu_start_ns, &in_calls);
			add_call(history, call, call->unfinished ? look->cpu_ns : call->cpu_end_ns);
		} else {
			in_calls.ns[call_cause(call->kind)] += (float)MAX(call->end_ns - MAX(call->start_ns, history->at_ns), 0);
		}
	}
	add_gap(history, look->at_ns, look->cpu_ns, &in_calls);
}
