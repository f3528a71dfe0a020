#include "recording/read/samples_fields.h"

#include <limits.h>
#include <string.h>

#include "base/units.h"
#include "recording/samples_format.h"

#define TIME_US_MAX (INT64_C(1) << 46)

uint64_t fields_damaged(struct fields *fields)
{
	fields->is_damaged = true;
	return 0;
}

uint64_t fields_number(struct fields *fields, uint64_t most)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && fields->at < fields->end; shift += 7) {
		number |= (uint64_t)(*fields->at & 0x7F) << shift;
		if (*fields->at++ < 0x80)
			return number <= most ? number : fields_damaged(fields);
	}
	return fields_damaged(fields);
}

int64_t fields_signed(struct fields *fields)
{
	uint64_t number = fields_number(fields, UINT64_MAX);

	return (int64_t)((number & 1) ? ~(number >> 1) : number >> 1);
}

static int64_t get_changed(struct fields *fields, int64_t before, int64_t most)
{
	uint64_t number = (uint64_t)before + (uint64_t)fields_signed(fields);

	return (int64_t)(number <= (uint64_t)most ? number : fields_damaged(fields));
}

int64_t fields_ns(struct fields *fields)
{
	return (int64_t)fields_number(fields, TIME_US_MAX) * NS_PER_US;
}

size_t fields_bytes(struct fields *fields, void *bytes, size_t most)
{
	size_t count = fields_number(fields, most);

	if (count > (size_t)(fields->end - fields->at))
		return fields_damaged(fields);
	memcpy(bytes, fields->at, count);
	fields->at += count;
	return count;
}

void fields_plain(struct fields *fields, char *plain, size_t capacity)
{
	char raw[PATH_MAX];

	raw[fields_bytes(fields, raw, sizeof(raw) - 1)] = '\0';
	text_copy_plain(plain, capacity, raw);
}

static enum cause get_cause(struct fields *fields, const struct cause_map *causes)
{
	return causes->of[causes->count ? fields_number(fields, causes->count - 1) : fields_damaged(fields)];
}

void fields_sample(const struct samples *samples, struct fields *fields, struct placed_sample *sample)
{
	uint64_t flags = fields_number(fields, 2 * SAMPLE_HAS_EVENTS - 1);
	bool is_wait = flags & SAMPLE_IS_WAIT;

	sample->in_slow_frame = flags & SAMPLE_IN_SLOW_FRAME;
	sample->t_ns = get_changed(fields, sample->t_ns / NS_PER_US, TIME_US_MAX) * NS_PER_US;
	sample->stack = fields_number(fields, samples->last_node);
	if (flags & SAMPLE_NEW_FRAME)
		sample->frame = get_changed(fields, (int64_t)sample->frame, INT64_MAX);
	if (flags & SAMPLE_NEW_THREAD)
		sample->tid = (int32_t)get_changed(fields, sample->tid, INT32_MAX);
	if (flags & SAMPLE_NEW_ZONE)
		sample->zone = fields_number(fields, samples->last_zone);
	if (flags & SAMPLE_NEW_LENGTH)
		sample->length_ns = fields_ns(fields);
	sample->doing = is_wait ? get_cause(fields, &samples->causes) : CAUSE_CPU;
	sample->holder = is_wait ? (int32_t)fields_number(fields, INT32_MAX) : 0;
	sample->holder_stack = is_wait ? fields_number(fields, samples->last_node) : 0;
	for (size_t i = 0; i < CPU_EVENT_COUNT; i++)
		sample->events[i] = (flags & SAMPLE_HAS_EVENTS) ? fields_number(fields, UINT32_MAX) : 0;
}
