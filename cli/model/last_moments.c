#include "cli/model/last_moments.h"

#include <math.h>
#include <stdlib.h>

#include "recording/flight.h"
#include "recording/format.h"

static json_t *pack_frame(const struct frame_record *frame)
{
	json_t *parts = json_object();

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (frame->parts.ns[cause] > 0)
			json_object_set_new(parts, cause_name(cause), json_real(ns_to_ms(frame->parts.ns[cause])));
	return json_pack("{sI sf sf so* ss* so}", "frame", (json_int_t)frame->frame, "t", ns_to_s(frame->t_ns), "ms",
	                 ns_to_ms(frame->length_ns), "gpu_ms",
	                 frame->gpu_ns >= 0 ? json_real(ns_to_ms(frame->gpu_ns)) : NULL, "cause",
	                 frame->slow ? cause_name(frame->cause) : NULL, "parts", parts);
}

static json_t *pack_moments(const struct frame_record *frames, size_t count)
{
	int64_t end_ns = frames[count - 1].t_ns, max_ns = 0;
	json_int_t counted = 0, stutters = 0;
	double seconds = 0;
	json_t *last = json_array();

	for (size_t i = 0; i < count; i++) {
		const struct frame_record *frame = &frames[i];

		if (i + LAST_MOMENTS_FRAMES >= count)
			json_array_append_new(last, pack_frame(frame));
		if (end_ns - frame->t_ns >= LAST_MOMENTS_SECONDS * NS_PER_S || (frame->slow && frame->cause == CAUSE_STOPPED))
			continue;
		counted++;
		stutters += frame->slow;
		seconds += ns_to_s(frame->length_ns);
		max_ns = MAX(max_ns, frame->length_ns);
	}
	return json_pack("{sf sI sf sf sI so}", "t", ns_to_s(end_ns), "frames", counted, "seconds",
	                 round(seconds * 1e6) / 1e6, "max_ms", ns_to_ms(max_ns), "stutters", stutters, "last", last);
}

json_t *last_moments_pack(const char *folder)
{
	char buffer[PATH_MAX + sizeof(FLIGHT_FILE)];
	struct frame_record *frames = calloc(FLIGHT_FRAMES_MAX, sizeof(*frames));

	TEXT_PRINT(buffer, "%s/" FLIGHT_FILE, folder);

	size_t count = frames ? flight_read(buffer, frames, TEXT_DISCARDED) : 0;
	json_t *moments = count > 0 ? pack_moments(frames, count) : NULL;

	free(frames);
	return moments;
}
