#include "recording/flight.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sorted.h"
#include "recording/format.h"

#define MAGIC "CULPRITF"
#define VERSION 1
#define PART_COUNT 17
#define NOT_SLOW UINT32_MAX
/* Over four years. No sum of the times in a record can overflow. */
#define TIME_MAX_NS (INT64_C(1) << 57)
#define BATCH_RECORDS 64

_Static_assert(PART_COUNT == CAUSE_COUNT, "the causes are part of the layout, so a change needs a new version");

enum {
	VERSION_AT = 8,
	RECORD_BYTES_AT = 12,
	HEADER_BYTES = 16
};
enum {
	FRAME_AT = 0,
	END_AT = 8,
	LENGTH_AT = 16,
	GPU_AT = 24,
	PARTS_AT = 32,
	CAUSE_AT = PARTS_AT + 8 * PART_COUNT,
	CHECKSUM_AT = CAUSE_AT + 4,
	RECORD_BYTES = CHECKSUM_AT + 4,
};

static void put(uint8_t *bytes, int count, uint64_t value)
{
	for (int i = 0; i < count; i++)
		bytes[i] = (uint8_t)(value >> (8 * i));
}

static uint64_t get(const uint8_t *bytes, int count)
{
	uint64_t value = 0;

	for (int i = 0; i < count; i++)
		value |= (uint64_t)bytes[i] << (8 * i);
	return value;
}

/* FNV-1a */
static uint32_t checksum(const uint8_t *record)
{
	uint32_t hash = 2166136261u;

	for (size_t i = 0; i < CHECKSUM_AT; i++)
		hash = (hash ^ record[i]) * 16777619u;
	return hash;
}

static int64_t slot_offset(uint64_t slot)
{
	return HEADER_BYTES + (int64_t)slot * RECORD_BYTES;
}

static void pack(uint8_t *record, const struct frame_record *frame)
{
	put(record + FRAME_AT, 8, frame->frame);
	put(record + END_AT, 8, frame->t_ns);
	put(record + LENGTH_AT, 8, frame->length_ns);
	put(record + GPU_AT, 8, frame->gpu_ns);
	for (size_t i = 0; i < PART_COUNT; i++)
		put(record + PARTS_AT + 8 * i, 8, frame->parts.ns[i]);
	put(record + CAUSE_AT, 4, frame->slow ? (uint32_t)frame->cause : NOT_SLOW);
	put(record + CHECKSUM_AT, 4, checksum(record));
}

static bool unpack_time(const uint8_t *bytes, int64_t least_ns, int64_t *ns)
{
	*ns = (int64_t)get(bytes, 8);
	return *ns >= least_ns && *ns <= TIME_MAX_NS;
}

static bool unpack(const uint8_t *record, struct frame_record *frame)
{
	uint64_t cause = get(record + CAUSE_AT, 4);

	if (get(record + CHECKSUM_AT, 4) != checksum(record) || (cause >= PART_COUNT && cause != NOT_SLOW))
		return false;
	*frame = (struct frame_record){ .frame = get(record + FRAME_AT, 8) };
	frame->slow = cause != NOT_SLOW;
	frame->cause = frame->slow ? (enum cause)cause : CAUSE_UNATTRIBUTED;
	for (size_t i = 0; i < PART_COUNT; i++)
		if (!unpack_time(record + PARTS_AT + 8 * i, 0, &frame->parts.ns[i]))
			return false;
	return unpack_time(record + END_AT, 0, &frame->t_ns) && unpack_time(record + LENGTH_AT, 1, &frame->length_ns) &&
	       unpack_time(record + GPU_AT, ABSENT, &frame->gpu_ns);
}

bool flight_create(struct flight *flight, int folder)
{
	uint8_t header[HEADER_BYTES] = MAGIC;

	put(header + VERSION_AT, 4, VERSION);
	put(header + RECORD_BYTES_AT, 4, RECORD_BYTES);
	flight->slots_used = 0;
	return outfile_create(&flight->file, folder, FLIGHT_FILE) && outfile_append(&flight->file, header, sizeof(header));
}

void flight_reserve(const struct flight *flight)
{
	outfile_reserve(&flight->file, slot_offset(FLIGHT_FRAMES_MAX));
}

void flight_trim(const struct flight *flight)
{
	outfile_cut(&flight->file, slot_offset(flight->slots_used));
}

bool flight_add(struct flight *flight, const struct frame_record *frames, size_t count)
{
	if (count > 0 && flight->slots_used == 0)
		flight->first_frame = frames[0].frame;
	for (size_t done = 0; done < count;) {
		uint8_t records[BATCH_RECORDS][RECORD_BYTES];
		uint64_t first = frames[done].frame;
		size_t slot = (first - flight->first_frame) % FLIGHT_FRAMES_MAX, batch = 0;
		size_t most = MIN(count - done, MIN(BATCH_RECORDS, FLIGHT_FRAMES_MAX - slot));

		for (; batch < most && frames[done + batch].frame == first + batch; batch++)
			pack(records[batch], &frames[done + batch]);
		flight->slots_used = MAX(flight->slots_used, slot + batch);
		done += batch;
		if (!outfile_write_at(&flight->file, records, batch * RECORD_BYTES, slot_offset(slot)))
			return false;
	}
	return true;
}

static int compare_frames(const void *left, const void *right)
{
	const struct frame_record *a = left, *b = right;

	return ORDER_OF(a->frame, b->frame);
}

/* Leaves a run in which both the numbers and the times rise. */
static size_t keep_latest(struct frame_record *frames, size_t count)
{
	if (count == 0)
		return 0;
	qsort(frames, count, sizeof(*frames), compare_frames);

	size_t first = count - 1;
	int64_t oldest_ns = frames[first].t_ns - FLIGHT_SPAN_NS;

	for (size_t i = count - 1; i-- > 0;)
		if (frames[i].frame < frames[first].frame && frames[i].t_ns <= frames[first].t_ns && frames[i].t_ns > oldest_ns)
			frames[--first] = frames[i];
	memmove(frames, frames + first, (count - first) * sizeof(*frames));
	return count - first;
}

static size_t read_records(int descriptor, struct frame_record *frames)
{
	size_t count = 0;

	for (size_t slot = 0; slot < FLIGHT_FRAMES_MAX; slot += BATCH_RECORDS) {
		uint8_t records[BATCH_RECORDS][RECORD_BYTES];
		ssize_t bytes = pread(descriptor, records, sizeof(records), slot_offset(slot));

		for (ssize_t i = 0; i < bytes / RECORD_BYTES; i++)
			count += unpack(records[i], &frames[count]);
	}
	return keep_latest(frames, count);
}

size_t flight_read_back(const struct flight *flight, struct frame_record *frames)
{
	return read_records(flight->file.descriptor, frames);
}

/* NULL if the records may be read. */
static const char *header_fault(int descriptor)
{
	uint8_t header[HEADER_BYTES];
	struct stat status;

	if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
		return "is not a regular file";
	if (pread(descriptor, header, sizeof(header), 0) != HEADER_BYTES || memcmp(header, MAGIC, strlen(MAGIC)) != 0)
		return "is no flight recorder's file";
	if (get(header + VERSION_AT, 4) > VERSION)
		return "has a layout that needs a newer Culprit";
	if (get(header + VERSION_AT, 4) != VERSION || get(header + RECORD_BYTES_AT, 4) != RECORD_BYTES)
		return "has a damaged header";
	return NULL;
}

size_t flight_read(const char *path, struct frame_record *frames, struct text *problem)
{
	/* Without O_NONBLOCK, a pipe in the file's place would hang the open. */
	int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (descriptor < 0) {
		char buffer[128];
		const char *reason = strerror_r(errno, buffer, sizeof(buffer));

		text_add_plain(problem, path);
		text_format(problem, " cannot be read: %s", reason);
		return 0;
	}

	const char *fault = header_fault(descriptor);
	size_t count = fault ? 0 : read_records(descriptor, frames);

	close(descriptor);
	if (count == 0) {
		text_add_plain(problem, path);
		text_format(problem, " %s", fault ? fault : "holds no frames");
	}
	return count;
}
