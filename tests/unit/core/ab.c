#include "core/stats/ab.h"

#include "tests/unit/core/draw.h"

#define BLOCK_NS (5 * NS_PER_S)
#define USUAL_MS 25.0
#define TRIALS 400
/* How many frames a frame waits before it is judged. */
#define LAG 8

/* A game whose frames take USUAL_MS, and what changes that. Shares are of the frame time. */
struct world {
	double effect;
	double drift_per_minute;
	double jitter;                /* Of each frame by itself. */
	double wander, wander_time_s; /* Of the scene: its deviation, and how long it remembers. */
	double stutter_chance;
	int64_t change_cost_ns; /* Of the first frame in B. */
};

static struct ab ab;
static struct world world;
static int64_t now_ns;
static double wander;
static bool is_b, was_b;
static struct judged_frame waiting[LAG];
static size_t frame_count;
static struct ab_block closed[64];
static size_t closed_count;

static double chance(void)
{
	return ((double)draw(0, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(void)
{
	return sqrt(-2 * log(chance())) * cos(2 * M_PI * chance());
}

static void begin(struct world chosen)
{
	world = chosen;
	now_ns = 0;
	frame_count = closed_count = 0;
	is_b = was_b = false;
	wander = world.wander * normal();
	ab_init(&ab, BLOCK_NS, 0);
}

static const struct slow_frame stutter = { .cause = CAUSE_SLEEP }, stop = { .cause = CAUSE_STOPPED };

static void present(int64_t length_ns, enum phase phase, const struct slow_frame *slow)
{
	struct judged_frame *frame = &waiting[frame_count++ % LAG];

	if (frame_count > LAG && ab_add_frame(&ab, frame, &closed[closed_count % COUNT_OF(closed)]))
		closed_count++;
	now_ns += length_ns;
	frame->t_ns = now_ns;
	frame->length_ns = length_ns;
	frame->phase = phase;
	frame->slow = slow;
	if (ab_is_due(&ab, now_ns)) {
		is_b = ab_next_is_b(&ab);
		ab_begin_block(&ab, now_ns, now_ns);
	}
}

static void play_frame(void)
{
	double kept = world.wander ? exp(-USUAL_MS / 1000 / world.wander_time_s) : 0;
	bool stutters = chance() < world.stutter_chance;

	wander = kept * wander + sqrt(1 - kept * kept) * world.wander * normal();

	double ms = USUAL_MS * exp(wander + world.jitter * normal() + world.drift_per_minute * ns_to_s(now_ns) / 60) *
	            (is_b ? 1 + world.effect : 1) * (stutters ? 4 : 1);
	int64_t cost_ns = is_b && !was_b ? world.change_cost_ns : 0;

	was_b = is_b;
	present(MS(ms) + cost_ns, PHASE_PLAY, stutters ? &stutter : NULL);
}

static struct ab_result play_until(size_t blocks)
{
	while (closed_count < blocks)
		play_frame();
	return ab_conclude(&ab);
}

static void play_for(int64_t length_ns)
{
	for (int64_t end_ns = now_ns + length_ns; now_ns < end_ns;)
		play_frame();
}

TEST(blocks_come_as_a_b_b_a_and_hold_only_their_own_frames)
{
	begin((struct world){ .effect = 1 });

	struct ab_result result = play_until(12);

	for (size_t i = 0; i < 12; i++) {
		assert_int_equal(closed[i].is_b, "ABBA"[i % 4] == 'B');
		assert_about(closed[i].figures.mean_ms, closed[i].is_b ? 50 : 25);
		assert_within(closed[i].figures.length_ns, MS(4500), MS(50));
	}
	assert_int_equal(result.verdict, AB_B_SLOWER);
	assert_about(result.mean.share, 1);
	assert_about(result.p99.share, 1);
	assert_about(result.sides[1].p99_ms, 50);
}

TEST(under_three_rounds_are_too_few_whatever_the_effect)
{
	begin((struct world){ .effect = -0.5 });
	assert_int_equal(play_until(11).verdict, AB_TOO_FEW_BLOCKS);
	assert_true(isnan(ab_conclude(&ab).mean.share));
	assert_int_equal(play_until(12).verdict, AB_B_FASTER);
}

TEST(steady_drift_and_the_cost_of_changing_sides_are_no_difference)
{
	begin((struct world){ .drift_per_minute = 0.3, .change_cost_ns = MS(1200) });

	struct ab_result result = play_until(16);

	assert_int_equal(result.rounds, 4);
	assert_int_equal(result.verdict, AB_NO_SURE_DIFFERENCE);
	begin((struct world){ .drift_per_minute = 0.3 });
	assert_true(fabs(play_until(16).mean.share) < 0.0002);
}

TEST(a_pause_a_stop_or_lost_focus_leaves_its_round_out)
{
	for (enum ab_flaw flaw = AB_FLAW_PAUSE; flaw <= AB_FLAW_FOCUS; flaw++) {
		begin((struct world){ 0 });
		play_for(BLOCK_NS + MS(2000));
		if (flaw == AB_FLAW_FOCUS)
			ab_lose_focus(&ab);
		present(MS(300), flaw == AB_FLAW_PAUSE ? PHASE_LOADING : PHASE_PLAY, flaw == AB_FLAW_STOP ? &stop : &stutter);

		struct ab_result result = play_until(16);

		assert_int_equal(closed[1].flaw, flaw);
		assert_int_equal(result.rounds, 3);
		assert_int_equal(result.rounds_left_out, 1);
		assert_int_equal(result.sides[1].stutters, 0);
		assert_about(result.sides[1].mean_ms, USUAL_MS);
	}
}

TEST(a_block_that_a_pause_left_nearly_empty_is_flawed)
{
	begin((struct world){ 0 });
	present(MS(4000), PHASE_FROZEN, &stutter);
	play_until(1);
	assert_int_equal(closed[0].flaw, AB_FLAW_PAUSE);
}

TEST(a_stall_at_the_start_does_not_hide_an_effect_in_short_blocks)
{
	begin((struct world){ .effect = 0.05 });
	ab_init(&ab, NS_PER_S, 0);
	play_for(MS(275));
	present(MS(700), PHASE_LOADING, &stutter);

	struct ab_result result = play_until(16);

	assert_int_equal(result.rounds_left_out, 1);
	assert_int_equal(result.verdict, AB_B_SLOWER);
	assert_about(result.mean.share, 0.05);
}

struct rates {
	double faster, slower, covered;
};

static struct rates simulate(const char *name, struct world chosen, size_t blocks)
{
	struct rates rates = { 0 };

	for (int i = 0; i < TRIALS; i++) {
		begin(chosen);

		struct ab_result result = play_until(blocks);

		rates.faster += (result.verdict == AB_B_FASTER) * 100.0 / TRIALS;
		rates.slower += (result.verdict == AB_B_SLOWER) * 100.0 / TRIALS;
		rates.covered += (result.mean.low <= chosen.effect && chosen.effect <= result.mean.high) * 100.0 / TRIALS;
	}
	print_message("%s, %+.0f%%, %zu blocks: faster %.1f%%, slower %.1f%%, interval holds the truth %.1f%%\n", name,
	              100 * chosen.effect, blocks, rates.faster, rates.slower, rates.covered);
	return rates;
}

static const struct world calm = { 0, 0.1, 0.1, 0.03, 10, 0.002, 0 }, wild = { 0, 0.1, 0.2, 0.1, 10, 0.01, 0 };

/* The rate should be 5%, and over so many trials is then under 8.5% all but once in 1,000 times. */
TEST(with_no_effect_few_trials_claim_one)
{
	const struct rates rates[] = { simulate("calm", calm, 12), simulate("calm", calm, 24), simulate("wild", wild, 24) };

	for (size_t i = 0; i < COUNT_OF(rates); i++)
		assert_true(rates[i].faster + rates[i].slower < 8.5);
}

TEST(a_planted_effect_of_five_percent_is_found_and_measured)
{
	struct world planted = calm;

	planted.effect = 0.05;

	struct rates rates = simulate("calm", planted, 24);

	assert_true(rates.slower > 90 && rates.faster == 0 && rates.covered > 91.5);
	planted = wild;
	planted.effect = 0.05;
	rates = simulate("wild", planted, 24);
	assert_true(rates.faster < 1 && rates.covered > 91.5);
}

TEST(a_long_hitch_in_play_counts_against_its_side)
{
	begin((struct world){ 0 });
	play_for(BLOCK_NS + MS(1000));
	present(MS(1500), PHASE_PLAY, &stutter);

	struct ab_result result = play_until(16);

	assert_int_equal(result.rounds_left_out, 0);
	assert_int_equal(result.sides[1].stutters, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(blocks_come_as_a_b_b_a_and_hold_only_their_own_frames),
		cmocka_unit_test(under_three_rounds_are_too_few_whatever_the_effect),
		cmocka_unit_test(steady_drift_and_the_cost_of_changing_sides_are_no_difference),
		cmocka_unit_test(a_pause_a_stop_or_lost_focus_leaves_its_round_out),
		cmocka_unit_test(a_block_that_a_pause_left_nearly_empty_is_flawed),
		cmocka_unit_test(a_stall_at_the_start_does_not_hide_an_effect_in_short_blocks),
		cmocka_unit_test(with_no_effect_few_trials_claim_one),
		cmocka_unit_test(a_planted_effect_of_five_percent_is_found_and_measured),
		cmocka_unit_test(a_long_hitch_in_play_counts_against_its_side),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
