#include "core/frames/usual.h"

#include "base/macros.h"
#include "core/stats/rank.h"

#define WINDOW_NS (2 * NS_PER_S)
/* One long stall must not push the ordinary frames out of the window. */
#define FRAME_WEIGHT_MAX_NS (250 * NS_PER_MS)
#define UPDATE_NS (100 * NS_PER_MS)
#define TINY_NS (4 * NS_PER_MS)
#define TINY_RUN_NS (500 * NS_PER_MS)
#define DOUBT_NS (10 * NS_PER_S)
#define BEAT_FRAMES 4
#define BEAT_GROUPS (USUAL_WARM_FRAMES / BEAT_FRAMES)
/* Frame generation needs about 30 real frames a second. A longer gap is a stutter, whatever caused it. */
#define BEAT_MAX_NS (36 * NS_PER_MS)

static float length_back(const struct usual *usual, size_t back)
{
	return usual->lengths_ns[(usual->added - 1 - back) % USUAL_FRAMES_MAX];
}

static float median_ns(const struct usual *usual)
{
	float window[USUAL_FRAMES_MAX] = { 0 };
	uint64_t since_limit = usual->added - usual->added_before_limit;
	uint64_t known = since_limit >= USUAL_WARM_FRAMES ? since_limit : usual->added;
	size_t count = 0;

	for (float span_ns = 0; count < MIN(known, USUAL_FRAMES_MAX) && span_ns < WINDOW_NS; count++) {
		window[count] = length_back(usual, count);
		span_ns += MIN(window[count], FRAME_WEIGHT_MAX_NS);
	}
	/* Rounds down, so that the median is an ordinary frame even if every second frame stalls. */
	return rank_select(window, count, (count + (count <= USUAL_WARM_FRAMES)) / 2);
}

static bool dwarfs(float length_ns, float short_ns)
{
	return short_ns < TINY_NS && length_ns > 4 * short_ns && length_ns > short_ns + 4 * NS_PER_MS;
}

/* A frame generator presents in a beat: 1, 17, 1, 17 ms, or 1, 1, 1, 17. The median may then be 1 ms, which would make
 * every real frame a stutter. There is a beat if nearly every group of four frames has both a tiny and a long frame,
 * and a quarter of all frames are long. Returns the long frames' length, or 0 if there is no beat. */
static float beat_ns(const struct usual *usual)
{
	float longest[BEAT_GROUPS];
	size_t beats = 0, long_frames = 0;

	if (usual->added < USUAL_WARM_FRAMES || usual->doubt_ns > 0)
		return 0;
	for (size_t group = 0; group < BEAT_GROUPS; group++) {
		float low = length_back(usual, group * BEAT_FRAMES), high = low;

		for (size_t i = 1; i < BEAT_FRAMES; i++) {
			low = MIN(low, length_back(usual, group * BEAT_FRAMES + i));
			high = MAX(high, length_back(usual, group * BEAT_FRAMES + i));
		}
		for (size_t i = 0; i < BEAT_FRAMES; i++)
			long_frames += dwarfs(length_back(usual, group * BEAT_FRAMES + i), low);
		longest[group] = high;
		beats += dwarfs(high, low);
	}

	float beat = rank_select(longest, BEAT_GROUPS, BEAT_GROUPS / 2);
	/* An established beat may lack one long frame. */
	size_t needed = BEAT_GROUPS - (2 * (float)usual->usual_ns > beat);

	return beats + 1 >= BEAT_GROUPS && long_frames >= needed && beat <= BEAT_MAX_NS ? beat : 0;
}

void usual_set_limit(struct usual *usual, int64_t limit_ns)
{
	if (limit_ns == usual->limit_ns)
		return;
	usual->limit_ns = limit_ns;
	usual->added_before_limit = usual->added;
	usual->usual_ns = MAX(usual->usual_ns, limit_ns);
}

/* Turning a generator on adds tiny frames to long ones. So long frames that appear after a run of tiny frames are
 * stalls, not a beat. That doubt ends at a load, or after DOUBT_NS, since the tiny frames may have been a menu's. */
static void update_doubt(struct usual *usual, int64_t length_ns)
{
	usual->tiny_ns = CLAMP(usual->tiny_ns + (length_ns < TINY_NS ? length_ns : -length_ns), 0, TINY_RUN_NS);
	if (usual->tiny_ns == TINY_RUN_NS)
		usual->doubt_ns = DOUBT_NS;
	else
		usual->doubt_ns = length_ns >= FRAME_WEIGHT_MAX_NS ? 0 : MAX(usual->doubt_ns - length_ns, 0);
}

void usual_pass(struct usual *usual, int64_t length_ns)
{
	update_doubt(usual, length_ns);
	usual->lengths_ns[usual->added++ % USUAL_FRAMES_MAX] = (float)length_ns;
	usual->since_update_ns = MIN(usual->since_update_ns + length_ns, UPDATE_NS);
}

void usual_add(struct usual *usual, int64_t length_ns)
{
	usual_pass(usual, length_ns);
	if (usual->since_update_ns < UPDATE_NS && usual->added > USUAL_WARM_FRAMES)
		return;

	float median = median_ns(usual), beat = beat_ns(usual);

	usual->usual_ns = MAX((int64_t)MAX(median, beat), usual->limit_ns);
	usual->since_update_ns = 0;
}

int64_t usual_slow_from_ns(int64_t usual_ns)
{
	return MAX(usual_ns * 3 / 2, usual_ns + 6 * NS_PER_MS);
}

int64_t usual_late_from_ns(int64_t usual_ns)
{
	return (usual_ns + usual_slow_from_ns(usual_ns)) / 2;
}
