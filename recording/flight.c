#include "recording/flight.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/sorted.h"
#include "recording/cause_map.h"
#include "recording/format.h"

#define MAGIC "CULPRITF"
#define VERSION 2
#define NOT_SLOW UINT32_MAX
/* Over two years. No sum of the times in a record can overflow. */
#define TIME_MAX_NS (INT64_C(1) << 56)
#define BATCH_RECORDS 64

/* A record ends with its cause and its checksum. */
#define TAIL_BYTES 8
#define RECORD_BYTES(cause_count) (PARTS_AT + 8 * (cause_count) + TAIL_BYTES)

enum {
	VERSION_AT = 8,
	RECORD_BYTES_AT = 12,
	NAMES_AT = 16,
	HEADER_BYTES = NAMES_AT + sizeof(cause_names),
};
enum {
	FRAME_AT = 0,
	END_AT = 8,
	LENGTH_AT = 16,
	GPU_AT = 24,
	PARTS_AT = 32,
};

/* The layout of a file that is being read. It depends on the version that wrote the file. */
struct layout {
	size_t header_bytes, record_bytes;
	struct cause_map causes;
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

static int64_t slot_offset(uint64_t slot)
{
	return HEADER_BYTES + (int64_t)slot * RECORD_BYTES(CAUSE_COUNT);
}

static void pack(uint8_t *record, const struct frame_record *frame)
{
	uint8_t *tail = record + RECORD_BYTES(CAUSE_COUNT) - TAIL_BYTES;

	put(record + FRAME_AT, 8, frame->frame);
	put(record + END_AT, 8, frame->t_ns);
	put(record + LENGTH_AT, 8, frame->length_ns);
	put(record + GPU_AT, 8, frame->gpu_ns);
	for (size_t i = 0; i < CAUSE_COUNT; i++)
		put(record + PARTS_AT + 8 * i, 8, frame->parts.ns[i]);
	put(tail, 4, frame->slow ? (uint32_t)frame->cause : NOT_SLOW);
	put(tail + 4, 4, hash_bytes(record, tail + 4 - record));
}

static bool unpack_time(const uint8_t *bytes, int64_t least_ns, int64_t *ns)
{
	*ns = (int64_t)get(bytes, 8);
	return *ns >= least_ns && *ns <= TIME_MAX_NS;
}

static bool unpack(const struct layout *layout, const uint8_t *record, struct frame_record *frame)
{
	const struct cause_map *causes = &layout->causes;
	const uint8_t *tail = record + layout->record_bytes - TAIL_BYTES;
	uint64_t cause = get(tail, 4);

	if (get(tail + 4, 4) != hash_bytes(record, tail + 4 - record) || (cause >= causes->count && cause != NOT_SLOW))
		return false;
	*frame = (struct frame_record){ .frame = get(record + FRAME_AT, 8) };
	frame->slow = cause != NOT_SLOW;
	frame->cause = frame->slow ? causes->of[cause] : CAUSE_UNATTRIBUTED;
	for (size_t i = 0; i < causes->count; i++) {
		int64_t part_ns;

		if (!unpack_time(record + PARTS_AT + 8 * i, 0, &part_ns))
			return false;
		frame->parts.ns[causes->of[i]] += part_ns;
	}
	return unpack_time(record + END_AT, 0, &frame->t_ns) && unpack_time(record + LENGTH_AT, 1, &frame->length_ns) &&
	       unpack_time(record + GPU_AT, ABSENT, &frame->gpu_ns);
}

bool flight_create(struct flight *flight, int folder)
{
	uint8_t header[HEADER_BYTES] = MAGIC;

	put(header + VERSION_AT, 4, VERSION);
	put(header + RECORD_BYTES_AT, 4, RECORD_BYTES(CAUSE_COUNT));
	memcpy(header + NAMES_AT, cause_names, sizeof(cause_names));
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
		uint8_t records[BATCH_RECORDS][RECORD_BYTES(CAUSE_COUNT)];
		uint64_t first = frames[done].frame;
		size_t slot = (first - flight->first_frame) % FLIGHT_FRAMES_MAX, batch = 0;
		size_t most = MIN(count - done, MIN(BATCH_RECORDS, FLIGHT_FRAMES_MAX - slot));

		for (; batch < most && frames[done + batch].frame == first + batch; batch++)
			pack(records[batch], &frames[done + batch]);
		flight->slots_used = MAX(flight->slots_used, slot + batch);
		done += batch;
		if (!outfile_write_at(&flight->file, records, batch * sizeof(records[0]), slot_offset(slot)))
			return false;
	}
	return true;
}

static int compare_frames(const void *left, const void *right)
{
	const struct frame_record *a = left, *b = right;

	return ORDER_OF(a->frame, b->frame);
}

/* Sorts the frames, and keeps the latest sequence in which both numbers and times rise. Returns its length. */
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

static size_t read_records(int descriptor, const struct layout *layout, struct frame_record *frames)
{
	uint8_t records[BATCH_RECORDS * RECORD_BYTES(CAUSE_MAP_MAX)];
	ssize_t record_bytes = layout->record_bytes;
	size_t count = 0;

	for (size_t slot = 0; slot < FLIGHT_FRAMES_MAX; slot += BATCH_RECORDS) {
		ssize_t bytes =
			pread(descriptor, records, BATCH_RECORDS * record_bytes, layout->header_bytes + slot * record_bytes);

		for (ssize_t i = 0; i < bytes / record_bytes; i++)
			count += unpack(layout, records + i * record_bytes, &frames[count]);
	}
	return keep_latest(frames, count);
}

size_t flight_read_back(const struct flight *flight, struct frame_record *frames)
{
	struct layout layout = { HEADER_BYTES, RECORD_BYTES(CAUSE_COUNT), cause_map_from_names(cause_names, CAUSE_COUNT) };

	return read_records(flight->file.descriptor, &layout, frames);
}

/* Returns NULL if the records may be read, or else what is wrong with the file. */
static const char *read_header(int descriptor, struct layout *layout)
{
	uint8_t header[NAMES_AT + CAUSE_MAP_MAX * CAUSE_NAME_BYTES] = { 0 };
	struct stat status;

	if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
		return "is not a regular file";
	if (pread(descriptor, header, sizeof(header), 0) < NAMES_AT || memcmp(header, MAGIC, strlen(MAGIC)) != 0)
		return "is no flight recorder's file";

	uint64_t version = get(header + VERSION_AT, 4);

	if (version > VERSION)
		return "has a layout that needs a newer Culprit";
	layout->record_bytes = get(header + RECORD_BYTES_AT, 4);

	size_t name_count = version == 1 ? 0 : (layout->record_bytes - RECORD_BYTES(0)) / 8;

	layout->header_bytes = NAMES_AT + name_count * CAUSE_NAME_BYTES;
	layout->causes = version == 1 ? cause_map_of_format_1() : cause_map_from_names(header + NAMES_AT, name_count);
	return version > 0 && layout->record_bytes == RECORD_BYTES(layout->causes.count) ? NULL : "has a damaged header";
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

	struct layout layout;
	const char *fault = read_header(descriptor, &layout);
	size_t count = fault ? 0 : read_records(descriptor, &layout, frames);

	close(descriptor);
	if (count == 0) {
		text_add_plain(problem, path);
		text_format(problem, " %s", fault ? fault : "holds no frames");
	}
	return count;
}
