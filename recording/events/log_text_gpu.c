/* Counters, idle time and zones in log.txt. */
#include "recording/events/log_text.h"
#include "recording/words_gpu.h"

static void add_readings(struct text *text, const char *separator, const struct gpu_totals *totals)
{
	struct gpu_reading readings[GPU_READINGS_MAX];
	size_t count = gpu_totals_read(totals, readings);

	for (size_t i = 0; i < count; i++) {
		text_format(text, "%s%s", i == 0 ? separator : "", i == 0 ? "Counters, per frame: " : ", ");
		text_add_plain(text, readings[i].counter->name);
		text_add(text, " ");
		words_add_reading(text, readings[i].value, readings[i].counter->unit);
		text_add(text, readings[i].counter->takes_turns ? " (in turns)" : "");
	}
	text_add(text, count > 0 ? "." : "");
}

void log_text_gpu_totals(struct text *text, const char *separator, const struct gpu_totals *totals)
{
	add_readings(text, separator, totals);
	if (totals->counted_frames > 0 && totals->commands.recording_ns > 0) {
		text_format(text, "%sRecording commands took ", separator);
		words_add_fine_ms(text, ns_to_ms(totals->commands.recording_ns) / (double)totals->counted_frames);
		text_add(text, totals->counted_frames > 1 ? " a frame." : ".");
	}
	if (totals->commands.slowest) {
		text_format(text, "%sThe slowest command was %s, at ", separator, totals->commands.slowest);
		words_add_fine_ms(text, ns_to_ms(totals->commands.slowest_ns));
		text_add(text, ".");
	}
	if (totals->idle.frames > 0) {
		text_add(text, separator);
		words_add_idle(text, &totals->idle);
	}
}

static void add_zone_name(struct text *text, const char *name, uint32_t depth)
{
	text_format(text, NEXT_LINE "%*s", 2 + 2 * (int)depth, "");
	text_add_plain(text, name);
	text_add(text, ": ");
}

void log_text_frame_zones(struct text *text, const struct frame_breakdown *breakdown)
{
	if (breakdown->zone_count > 0)
		text_add(text, NEXT_LINE "On the GPU:");
	for (size_t i = 0; i < breakdown->zone_count; i++) {
		const struct frame_zone *zone = &breakdown->zones[i];

		add_zone_name(text, zone->name, zone->depth);
		words_add_fine_ms(text, ns_to_ms(zone->total_ns));
		if (zone->usual_ns > 0) {
			text_add(text, ", usually ");
			words_add_fine_ms(text, ns_to_ms(zone->usual_ns));
		}
	}
}

void log_text_zone_table(struct text *text, const char *title, const struct zone_table *table)
{
	double frames = (double)MAX(table->frames, 1);

	text_format(text, NEXT_LINE "%s, per frame:", title);
	for (size_t i = 0; i < table->count; i++) {
		const struct zone *zone = &table->zones[i];

		add_zone_name(text, zone->name, zone->depth);
		words_add_fine_ms(text, ns_to_ms(zone->total_ns) / frames);
		text_add(text, ", self ");
		words_add_fine_ms(text, ns_to_ms(zone->self_ns) / frames);
		text_add(text, "; ");
		text_add_counted(text, zone->calls, "call");
		text_add(text, " in all");
	}
	if (table->dropped > 0) {
		text_add(text, NEXT_LINE "Past a limit or not timed, and counted as the parent's own time: ");
		text_add_counted(text, table->dropped, "call");
		text_add(text, ".");
	}
}
