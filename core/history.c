/* Most calls that can take long carry the thread's CPU clock at both ends, as each look does. Between two such points
 * the time on the processor is exact, so the stretch between two looks is cut at them into pieces:
 *
 *     look    vkQueueSubmit      vkQueuePresentKHR     look
 *      |  gap  |-- call --|  gap  |------ call ------|--|
 *
 * A call's piece belongs to the call. A gap's piece holds the game's own code, and the calls without a CPU clock. Of
 * the time off the processor, the kernel says how much was a wait for one. The rest was blocked, and goes to what the
 * looks on either side found the thread blocked in. */
#include "core/history.h"

#include "base/macros.h"
#include "base/text.h"
#include "core/sightings.h"

/* This many naps, each between two polls that find the GPU unfinished, are a wait for it. */
#define NAPS_OF_A_WAIT 2
#define NAP_MIN_NS (50 * NS_PER_US)
/* When looks are far apart, a change is taken to be this recent: it is what made the watch look. */
#define RECENT_NS (5.f * NS_PER_MS)
/* A longer block that no look saw is not guessed at. */
#define GUESS_MAX_NS (10.f * NS_PER_MS)
#define READING_TURNS 3
#define NOT_BLOCKED CAUSE_CPU
#define TRUST_FRAMES 120
/* How far the kernel's wait for a processor may be from ours, which is timed by other clocks. */
#define DELAY_ERROR_NS NS_PER_MS

/* What holds for all the pieces between two looks. */
struct stretch {
	const struct look *look;
	int64_t start_ns;
	int before, after; /* What the thread was blocked in at each end, outside any call. */
	bool is_blind;     /* The look could not tell. */
	bool polls_gpu;
	/* The share of the time off the processor that was a wait for one: in calls that wait, and elsewhere. */
	float delayed_in_waits, delayed_elsewhere;
	struct mix in_calls; /* Time in calls without a CPU clock that has no piece yet. */
};

static bool is_clocked(const struct call *call)
{
	return call->cpu_start_ns != ABSENT;
}

static bool is_wait(const struct call *call)
{
	return call->kind == CALL_GPU_WAIT || call->kind == CALL_DISPLAY || call->kind == CALL_PACING ||
	       call->kind == CALL_SLEEP;
}

static int64_t cpu_at_end(const struct call *call, const struct look *look)
{
	return call->unfinished ? look->cpu_ns : call->cpu_end_ns;
}

/* Moves the history on to the point, and returns the piece in between with its time on the processor. */
static struct slice cut_piece(struct history *history, int64_t at_ns, int64_t cpu_ns)
{
	struct slice piece = { .start_ns = history->at_ns,
		                   .end_ns = MAX(at_ns, history->at_ns),
		                   .processor = history->processor };

	piece.running_ns = (float)CLAMP(cpu_ns - history->cpu_ns, 0, piece.end_ns - piece.start_ns);
	history->at_ns = piece.end_ns;
	history->cpu_ns = MAX(cpu_ns, history->cpu_ns);
	return piece;
}

static void add_call(struct history *history, const struct stretch *stretch, const struct call *call)
{
	struct slice piece = cut_piece(history, call->end_ns, cpu_at_end(call, stretch->look));
	float length_ns = (float)(piece.end_ns - piece.start_ns);
	float own_ns = MIN((float)call->own_ns, length_ns), off_ns = length_ns - MAX(piece.running_ns, own_ns);
	float delay_ns = off_ns * (is_wait(call) ? stretch->delayed_in_waits : stretch->delayed_elsewhere);
	float blocked_ns = call->kind == CALL_SUBMIT ? off_ns - delay_ns : 0;

	piece.mix.ns[CAUSE_OVERLAY] = own_ns;
	piece.mix.ns[CAUSE_PREEMPTED] = delay_ns;
	piece.mix.ns[ACTIVITY_SUBMIT_BLOCKED] = blocked_ns;
	piece.mix.ns[call_cause(call->kind)] += length_ns - own_ns - delay_ns - blocked_ns;
	timeline_add(&history->timeline, &piece, call->presents && piece.start_ns == call->start_ns);
}

static int blocked_as(const struct stretch *stretch, int activity)
{
	return activity == ACTIVITY_NAP && stretch->polls_gpu ? CAUSE_GPU : activity;
}

/* For a block that began and ended between two looks. */
static void guess_block(const struct history *history, const struct stretch *stretch, float ns, struct mix *mix)
{
	float seen = mix_total(&history->waits_seen, DOING_WAITS);

	if (stretch->before != NOT_BLOCKED && stretch->before == stretch->after)
		mix->ns[blocked_as(stretch, stretch->before)] += ns;
	else if (stretch->polls_gpu)
		mix->ns[CAUSE_GPU] += ns;
	else if (seen > 0 && ns < GUESS_MAX_NS && !stretch->is_blind)
		mix_add(mix, &history->waits_seen, DOING_WAITS, ns / seen);
	else
		mix->ns[CAUSE_UNATTRIBUTED] += ns;
}

static void add_block(struct history *history, int64_t start_ns, int64_t end_ns, int activity)
{
	struct slice block = { .start_ns = start_ns, .end_ns = end_ns, .processor = history->processor };

	block.mix.ns[activity] = (float)(end_ns - start_ns);
	timeline_add(&history->timeline, &block, false);
}

/* Fills in all but the piece's blocked time, and returns that. */
static float fill_gap(struct stretch *stretch, struct slice *piece)
{
	float length_ns = (float)(piece->end_ns - piece->start_ns),
		  calls_ns = mix_total(&stretch->in_calls, DOING_ANYTHING);

	if (calls_ns > 0) {
		mix_add(&piece->mix, &stretch->in_calls, DOING_ANYTHING, MIN(length_ns / calls_ns, 1));
		calls_ns = mix_take(&stretch->in_calls, DOING_ANYTHING, length_ns);
	}

	float own_code_ns = MAX(piece->running_ns - calls_ns, 0), kernel_ns = own_code_ns * stretch->look->kernel_share;
	float delay_ns = (length_ns - piece->running_ns) * stretch->delayed_elsewhere;
	float off_ns = MAX(length_ns - calls_ns - own_code_ns, 0);

	if (delay_ns > off_ns)
		mix_take(&piece->mix, DOING_ANYTHING, delay_ns - off_ns);
	piece->mix.ns[CAUSE_PREEMPTED] = delay_ns;
	piece->mix.ns[CAUSE_CPU] = own_code_ns - kernel_ns;
	piece->mix.ns[stretch->look->kernel_activity] += kernel_ns;
	return MAX(off_ns - delay_ns, 0);
}

static void add_gap(struct history *history, struct stretch *stretch, int64_t at_ns, int64_t cpu_ns)
{
	struct slice piece = cut_piece(history, at_ns, cpu_ns);

	if (piece.end_ns == piece.start_ns)
		return;

	float blocked_ns = fill_gap(stretch, &piece);
	int before = piece.start_ns == stretch->start_ns ? stretch->before : NOT_BLOCKED;
	int after = at_ns == stretch->look->at_ns ? stretch->after : NOT_BLOCKED;

	if (before == after) {
		guess_block(history, stretch, blocked_ns, &piece.mix);
		timeline_add(&history->timeline, &piece, false);
		return;
	}

	float trailing_ns = before == NOT_BLOCKED ? blocked_ns : after == NOT_BLOCKED ? 0 : MIN(blocked_ns / 2, RECENT_NS);
	int64_t start_ns = piece.start_ns, end_ns = piece.end_ns;

	piece.start_ns = MIN(start_ns + (int64_t)(blocked_ns - trailing_ns), end_ns);
	piece.end_ns = MAX(end_ns - (int64_t)trailing_ns, piece.start_ns);
	add_block(history, start_ns, piece.start_ns, blocked_as(stretch, before));
	timeline_add(&history->timeline, &piece, false);
	add_block(history, piece.end_ns, end_ns, blocked_as(stretch, after));
}

/* How long the thread waited for a processor since the last look. Mends the timeline where the wait began earlier. */
static float settle_delay(struct history *history, const struct look *look, float off_ns)
{
	bool stayed_ready = history->activity == CAUSE_CPU && !look->turns &&
	                    (!look->whereabouts || look->whereabouts->activity == CAUSE_CPU);

	if (stayed_ready) {
		history->delay_counted_ns += (int64_t)off_ns;
		return off_ns;
	}

	float delay_ns = (float)MAX(look->delay_ns - history->delay_counted_ns, 0);

	if (look->turns)
		history->delay_counted_ns = 0;
	/* From Linux 6.12, a thread that moves to another processor as it blocks can have the whole block counted as such a
	 * wait. A true wait began after the thread was last seen blocked. */
	if (delay_ns - off_ns > (float)(history->at_ns - history->still_blocked_ns + DELAY_ERROR_NS))
		return 0;
	if (delay_ns > off_ns)
		timeline_end_preempted(&history->timeline, delay_ns - off_ns);
	return MIN(delay_ns, off_ns);
}

/* A few polls in a row and then a sleep are a limiter's frame, and no wait. */
static bool naps_between_polls(const struct calls_since *since)
{
	unsigned naps = 0;

	for (size_t i = 1; i < since->count; i++) {
		const struct call *call = &since->calls[i], *before = call - 1;
		int64_t gap_ns = call->start_ns - before->end_ns;

		naps += call->kind == CALL_GPU_WAIT && call->not_ready && before->not_ready && gap_ns > NAP_MIN_NS &&
		        gap_ns <= POLL_SLEEP_NS;
	}
	return naps >= NAPS_OF_A_WAIT || (naps > 0 && naps + 1 == since->count);
}

static void survey(struct history *history, const struct calls_since *since, struct stretch *stretch)
{
	const struct look *look = stretch->look;
	int64_t ran_ns = look->cpu_ns == ABSENT ? 0 : MAX(look->cpu_ns - history->cpu_ns, 0);
	float off_ns = (float)MAX(look->at_ns - history->at_ns - ran_ns, 0), in_waits_ns = 0;

	for (const struct call *call = since->calls; call < since->calls + since->count; call++) {
		if (is_clocked(call) && is_wait(call)) {
			int64_t call_ran_ns = cpu_at_end(call, look) - MAX(call->cpu_start_ns, history->cpu_ns);

			in_waits_ns += (float)MAX(call->end_ns - MAX(call->start_ns, history->at_ns) - MAX(call_ran_ns, 0), 0);
		}
	}
	for (enum call_kind kind = 0; since->sums && kind < CALL_KIND_COUNT; kind++)
		stretch->in_calls.ns[call_cause(kind)] += (float)since->sums->kinds[kind].ns;
	stretch->polls_gpu = naps_between_polls(since);

	/* Time off the processor where nothing was waited for is the likelier to have been a wait for one. */
	float delay_ns = look->cpu_ns == ABSENT ? 0 : settle_delay(history, look, off_ns);
	float elsewhere_ns = MAX(off_ns - in_waits_ns, 0);

	stretch->delayed_elsewhere = elsewhere_ns > 0 ? MIN(delay_ns / elsewhere_ns, 1) : 0;
	stretch->delayed_in_waits = in_waits_ns > 0 ? CLAMP((delay_ns - elsewhere_ns) / in_waits_ns, 0, 1) : 0;
}

/* A thread's past before its first look is known from its calls, or from its being new. */
static void begin(struct history *history, const struct look *look, const struct calls_since *since)
{
	history->at_ns = history->last_ran_ns = look->at_ns;
	history->cpu_ns = look->cpu_ns;
	history->activity = CAUSE_UNATTRIBUTED;
	if (look->born_after_ns && look->cpu_ns != ABSENT) {
		int64_t unseen_ns = MAX(look->at_ns - look->born_after_ns - look->cpu_ns - look->delay_ns, 0);
		bool is_blocked = look->whereabouts && look->whereabouts->activity != CAUSE_CPU;

		history->at_ns -= look->cpu_ns + look->delay_ns + (is_blocked ? MIN(unseen_ns / 2, (int64_t)RECENT_NS) : 0);
		history->cpu_ns = 0;
	}
	for (size_t i = since->count; i-- > 0;) {
		if (is_clocked(&since->calls[i]) && since->calls[i].start_ns < history->at_ns) {
			history->at_ns = since->calls[i].start_ns;
			history->cpu_ns = since->calls[i].cpu_start_ns;
		}
	}
	history->habits.learnt_until_ns = history->at_ns;
}

/* A thread in the middle of many short reads from the disk, or from swap, is as likely to be seen running as blocked.
 */
static int blocked_in(int activity, const struct look *look)
{
	bool is_reading = activity == CAUSE_CPU && look->counts && look->turns >= READING_TURNS;

	if (is_reading && look->counts->disk_read_bytes)
		return CAUSE_FILE;
	if (is_reading && look->counts->major_faults && look->kernel_activity == CAUSE_PAGING)
		return CAUSE_PAGING;
	return activity == CAUSE_UNATTRIBUTED ? NOT_BLOCKED : activity;
}

/* An uploader submits too, but only in some frames. */
static void update_trust(struct history *history, const struct calls_since *since)
{
	struct habits *habits = &history->habits;
	float frames = (float)(history->presents - habits->trust_presents);

	for (const struct call *call = since->calls; call < since->calls + since->count; call++)
		habits->submits_in_frame += call->kind == CALL_SUBMIT || call->kind == CALL_DISPLAY;
	if (frames > 0) {
		float share = MIN((float)habits->submits_in_frame / frames, 1);

		habits->trust += (share - habits->trust) * MIN(frames / (float)MIN(history->presents, TRUST_FRAMES), 1);
		habits->trust_presents = history->presents;
		habits->submits_in_frame = 0;
	}
	habits->is_trusted = habits->trust >= 0.5f;
}

static void advance(struct history *history, const struct look *look, const struct calls_since *since)
{
	const struct call *calls = since->calls, *past = calls + since->count;
	bool ends_in_call = since->count && past[-1].unfinished;

	if (!history->at_ns)
		begin(history, look, since);
	if (look->counts)
		history->processor = look->processor;

	struct stretch stretch = { .look = look, .start_ns = history->at_ns };
	bool began_in_call = since->count && calls[0].start_ns < history->at_ns;
	int activity = sightings_take(history, look, ends_in_call);

	survey(history, since, &stretch);
	stretch.is_blind = activity == CAUSE_UNATTRIBUTED;
	stretch.before = began_in_call ? NOT_BLOCKED : blocked_in(history->activity, look);
	stretch.after = ends_in_call ? NOT_BLOCKED : blocked_in(activity, look);
	for (const struct call *call = calls; call < past; call++) {
		if (is_clocked(call)) {
			add_gap(history, &stretch, call->start_ns, call->cpu_start_ns);
			add_call(history, &stretch, call);
		} else {
			stretch.in_calls.ns[call_cause(call->kind)] +=
				(float)MAX(call->end_ns - MAX(call->start_ns, history->at_ns), 0);
		}
	}
	/* When a thread ended is not known, so nothing after its last call is claimed. */
	history->ended = look->cpu_ns == ABSENT;
	add_gap(history, &stretch,
	        !history->ended ? look->at_ns
	        : since->count  ? past[-1].end_ns
	                        : history->at_ns,
	        look->cpu_ns);

	history->activity = activity;
	history->has_called |= since->count > 0;
	/* A driver's thread makes no calls through the layers. */
	history->owner = look->owner == OWNER_DRIVER && history->has_called ? OWNER_GAME : look->owner;
	update_trust(history, since);
	if (look->still_blocked)
		history->still_blocked_ns = look->at_ns;
	if (look->name)
		TEXT_COPY_PLAIN(history->name, look->name);
}

/* A driver's threads are seldom looked at until a frame is late. What they did beyond their habits is then recent, and
 * must not be spread over all the time since the last look. */
static void catch_up_on_habits(struct history *history, struct look *look)
{
	const struct mix *shares = &history->habits.shares;
	float length_ns = (float)(look->at_ns - history->at_ns), ran_ns = (float)(look->cpu_ns - history->cpu_ns);
	float running = mix_total(shares, DOING_CODE), delayed = shares->ns[CAUSE_PREEMPTED];
	float beyond_ns = ran_ns + (float)look->delay_ns - (running + delayed) * length_ns;
	float usual_ns = length_ns - beyond_ns / MAX(1 - running - delayed, 0.2f) - RECENT_NS / 2;

	if (beyond_ns < NS_PER_MS || usual_ns < 2 * RECENT_NS)
		return;

	struct look earlier = {
		.owner = look->owner,
		.at_ns = history->at_ns + (int64_t)usual_ns,
		.cpu_ns = history->cpu_ns + (int64_t)MIN(running * usual_ns, ran_ns),
		.delay_ns = MIN((int64_t)(delayed * usual_ns), look->delay_ns),
		.turns = 1,
		.kernel_activity = ACTIVITY_KERNEL,
	};

	advance(history, &earlier, &(struct calls_since){ 0 });
	look->delay_ns -= earlier.delay_ns;
}

void history_advance(struct history *history, const struct look *look, const struct calls_since *since)
{
	struct look rest = *look;

	if (history->owner == OWNER_DRIVER && history->habits.learnt_ns && look->cpu_ns != ABSENT && !since->count)
		catch_up_on_habits(history, &rest);
	advance(history, &rest, since);
}
