#include "recording/words_gpu.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

/* Past this, a figure no longer fits an integer. */
#define WHOLE_MAX 1e18

struct parts zone_waits(const struct zone *zone)
{
	struct parts waits = zone->cpu.parts;

	waits.ns[CAUSE_CPU] = 0;
	return waits;
}

/* Three digits or more, with no unit: "0.0042", "0.420", "16.7", "1,234" */
static void add_digits(struct text *text, double figure)
{
	double size = fabs(figure);

	if (!(size < WHOLE_MAX)) {
		text_format(text, "%.3g", figure);
	} else if (size >= 99.95 || size == 0) {
		text_add(text, figure < 0 ? "-" : "");
		text_add_count(text, (uint64_t)llround(size));
	} else if (figure > 0 && figure < 0.00005) {
		text_add(text, "<0.0001");
	} else {
		text_format(text, "%.*f", 1 + (size < 9.995) + (size < 0.9995) + (size < 0.00995), figure);
	}
}

void words_add_fine_ms(struct text *text, double ms)
{
	add_digits(text, ms);
	text_add(text, " ms");
}

void words_add_reading(struct text *text, double value, const char *unit)
{
	bool is_count = !*unit || strcmp(unit, "count") == 0;

	if (text_starts_with(unit, "bytes") && value >= 0 && value < WHOLE_MAX) {
		text_add_size(text, (uint64_t)llround(value));
		text_add_plain(text, unit + strlen("bytes"));
		return;
	}
	if (is_count && value >= 0 && value < 100 && value == floor(value))
		text_add_count(text, (uint64_t)value);
	else
		add_digits(text, value);
	if (is_count || strcmp(unit, "ratio") == 0)
		return;
	text_add(text, strcmp(unit, "%") == 0 ? "" : " ");
	text_add_plain(text, unit);
}

void words_add_idle(struct text *text, const struct gpu_idle *idle)
{
	double frames = (double)idle->frames;

	text_add(text, "The GPU stood idle for ");
	words_add_fine_ms(text, ns_to_ms(idle->starved_ns + idle->queued_ns) / frames);
	text_add(text, idle->frames == 1 ? ": " : " a frame: ");
	words_add_fine_ms(text, ns_to_ms(idle->starved_ns) / frames);
	text_add(text, " starved (nothing was submitted) and ");
	words_add_fine_ms(text, ns_to_ms(idle->queued_ns) / frames);
	text_add(text, " queued (submitted work waited). ");
	if (idle->gaps > 0) {
		text_add_counted(text, idle->gaps, "gap");
		text_format(text, " lasted over %g ms, the longest ", ns_to_ms(GPU_GAP_NS));
		words_add_fine_ms(text, ns_to_ms(idle->longest_ns));
	} else {
		text_format(text, "No gap lasted over %g ms", ns_to_ms(GPU_GAP_NS));
	}
	if (idle->batches > 0) {
		text_add(text, ". Work started ");
		words_add_fine_ms(text, ns_to_ms(idle->delay_ns) / (double)idle->batches);
		text_add(text, " after its submit on average, and at worst ");
		words_add_fine_ms(text, ns_to_ms(idle->longest_delay_ns));
	}
	text_add(text, ".");
}
