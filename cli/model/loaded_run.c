#include "cli/model/loaded_run.h"

#include <math.h>

#include "recording/read/decode.h"

static json_t *pack_ms(int64_t ns)
{
	return ns >= 0 ? json_real(round((double)ns / (double)NS_PER_US) / 1e3) : NULL;
}

static bool each_slow_frame(const struct series *series, void (*visit)(json_t *event, void *context), void *context)
{
	for (size_t i = 0; i < series->count; i++) {
		struct slow_frame slow;

		if (!series_is_slow(series, i))
			continue;
		series_get_slow(series, i, &slow);

		json_t *event =
			json_pack("{ss sf sI so so so* ss}", "type", "slow", "t", round(series->frames[i].t_s * 1e6) / 1e6, "frame",
		              (json_int_t)slow.frame, "ms", pack_ms(slow.length_ns), "usual_ms", pack_ms(slow.usual_ns),
		              "gpu_ms", pack_ms(slow.gpu_ns), "cause", cause_name(slow.cause));

		if (!event)
			return false;
		visit(event, context);
		json_decref(event);
	}
	return true;
}

bool loaded_run_each_slow(const struct loaded_run *loaded, void (*visit)(json_t *event, void *context), void *context)
{
	if (!loaded->events[0])
		return each_slow_frame(&loaded->series, visit, context);

	struct reader *reader = reader_create(loaded->events, TEXT_DISCARDED);
	/* A game that is still running may have added events since the run summary was made. They are left out. */
	uint64_t left = loaded->summary->slow_events;

	for (json_t *event; reader && left > 0 && (event = reader_next(reader));) {
		if (event_is(event, "slow") && (!loaded->is_part || run_summary_is_among(&loaded->series, event))) {
			if (loaded->is_range)
				json_object_del(event, "phase");
			visit(event, context);
			left--;
		}
	}

	bool read = reader && !reader_failed(reader);

	reader_destroy(reader);
	return read;
}
