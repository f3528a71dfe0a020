#include <math.h>

#include "cli/text/report_sections.h"
#include "recording/read/decode.h"
#include "recording/words.h"

#define SHOWN_MAX 8
/* Less time outside play than this is not reported, because the first few frames of any game are slow. */
#define OUTSIDE_NS_MIN (100 * NS_PER_MS)

void report_episodes_add_outside(struct text *text, const struct summary *summary)
{
	if (outside_play_ns(&summary->phases) >= OUTSIDE_NS_MIN)
		text_format(text, "%sThe frame rate and lows are those of play, without %s.", text->length > 0 ? " " : "",
		            PHRASE(words_add_outside_play, &summary->phases));
}

/* Returns the length of the shortest episode to show. Ties may put more than SHOWN_MAX episodes at or above it. */
static double least_shown_s(const json_t *events)
{
	double least_s = INFINITY;

	for (size_t shown = 0; shown < MIN(json_array_size(events), SHOWN_MAX); shown++) {
		double next_s = 0;

		for (size_t i = 0; i < json_array_size(events); i++) {
			double seconds = decode_real(json_array_get(events, i), "seconds");

			next_s = seconds < least_s && seconds > next_s ? seconds : next_s;
		}
		least_s = next_s;
	}
	return least_s;
}

static void print_episode(const struct page *page, const struct episode *episode)
{
	page_item(page, REPORT_INDENT, FORMATTED("at %.1f s ", ns_to_s(MAX(episode->t_ns - episode->length_ns, 0))),
	          REPORT_LABEL_WIDTH, PHRASE(words_add_episode, episode, true));
	if (episode->phase == PHASE_SLOWDOWN && episode->detail[0])
		page_item(page, DETAIL_INDENT, "One frame", DETAIL_LABEL_WIDTH, episode->detail);
}

static void print_list(const struct page *page, const char *heading, const json_t *events, double at_least_s)
{
	double least_s = MAX(least_shown_s(events), at_least_s);
	size_t shown = 0, more = 0;

	for (size_t i = 0; i < json_array_size(events); i++) {
		struct episode episode;

		decode_episode(json_array_get(events, i), &episode);
		if (decode_real(json_array_get(events, i), "seconds") < least_s || shown == SHOWN_MAX) {
			more += ns_to_s(episode.length_ns) >= at_least_s;
			continue;
		}
		if (shown++ == 0)
			page_heading(page, heading);
		print_episode(page, &episode);
	}
	if (more > 0)
		fprintf(page->stream, "%*sAnd %zu shorter.\n", REPORT_INDENT, "", more);
}

void report_episodes(const struct page *page, const struct run_summary *run_summary)
{
	print_list(page, "Slowdowns", json_object_get(run_summary->report_fields, "slowdowns"), 0);
	print_list(page, "Loads", json_object_get(run_summary->report_fields, "loads"), ns_to_s(OUTSIDE_NS_MIN));
}
