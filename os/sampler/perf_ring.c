#include "os/sampler/perf_ring.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"
#include "os/maps.h"
#include "os/sampler/registers.h"

#if SAMPLER_KNOWS_ARCHITECTURE
#include <asm/perf_regs.h>
#endif

#define AS_BIT(name) | UINT64_C(1) << PERF_REG_X86_##name
#define AS_NUMBER(name) PERF_REG_X86_##name,
#define REGISTER_MASK (0 FOR_EACH_REGISTER(AS_BIT))
#define OWN_ABI (sizeof(void *) == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32)

static size_t mapped_bytes(const struct perf_ring *ring)
{
	return ring->bytes + (size_t)getpagesize();
}

enum ring_result perf_ring_open(struct perf_ring *ring, const struct counter_set *counters)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = (uint64_t)ring->period_ns,
		.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.read_format = COUNTER_READ_FORMAT,
		.sample_regs_user = REGISTER_MASK,
		.sample_stack_user = (uint32_t)ring->stack_bytes,
		.disabled = 1,
		/* Nobody waits on the ring, and each wakeup would cost the game an interrupt. */
		.watermark = 1,
		.wakeup_watermark = (uint32_t)ring->bytes,
	};
	int event = perf_open_event(&attributes, ring->tid, -1);

	if (event < 0)
		return RING_NO_EVENT;

	void *page = mmap(NULL, mapped_bytes(ring), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);

	if (page == MAP_FAILED) {
		close(event);
		return RING_NO_MEMORY;
	}
	ring->page = page;

	bool has_counters = counters && perf_counters_join(&ring->counters, counters, event, ring->tid);

	ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	if (!has_counters)
		close(event);
	return RING_OPENED;
}

void perf_ring_close(struct perf_ring *ring)
{
	if (ring->page)
		munmap(ring->page, mapped_bytes(ring));
	perf_counters_close(&ring->counters);
	*ring = (struct perf_ring){ 0 };
}

/* The words are: time, group reading, register ABI, registers, stack capacity, stack, and stack length. Returns false
 * if the thread was in another processor mode, such as 32-bit code in a 64-bit Wine. */
static bool parse_sample(struct perf_ring *ring, const uint64_t *words, struct snapshot *snapshot)
{
	static const uint8_t numbers[REGISTER_COUNT + 1] = { FOR_EACH_REGISTER(AS_NUMBER) 0 };
	const struct counter_reading *reading = (const struct counter_reading *)(words + 1);

	snapshot->sample =
		(struct sample){ .at_ns = (int64_t)words[0], .tid = ring->tid, .doing = CAUSE_CPU, .cpu_ns = ring->period_ns };
	ring->last_sample_ns = snapshot->sample.at_ns;
	perf_counters_take(&ring->counters, reading, snapshot->sample.events);
	words += 3 + reading->count;
	if (*words++ != OWN_ABI)
		return false;
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		snapshot->registers[i] = words[__builtin_popcountll(REGISTER_MASK & ((UINT64_C(1) << numbers[i]) - 1))];
	snapshot->known_registers = ALL_REGISTERS;
	snapshot->pc = snapshot->registers[REGISTER_PC];
	snapshot->sp = snapshot->registers[REGISTER_SP];
	words += REGISTER_COUNT;

	uint64_t room_bytes = *words++;

	snapshot->stack = (const unsigned char *)words;
	snapshot->stack_bytes = room_bytes ? MIN(words[room_bytes / sizeof(*words)], room_bytes) : 0;
	return true;
}

/* The kernel's stack copy stops at a page that was never touched, such as one in a large local buffer. Reading the page
 * once maps it, so later samples get past it. */
static void touch_rest_of_stack(struct perf_ring *ring, const struct snapshot *snapshot, void *scratch)
{
	uintptr_t end = snapshot->sp + snapshot->stack_bytes;

	if (snapshot->stack_bytes == ring->stack_bytes || end == ring->cut_at)
		return;
	ring->cut_at = end;
	maps_read(scratch, end, SNAPSHOT_STACK_BYTES);
}

size_t perf_ring_drain(struct perf_ring *ring, struct sink *sink, void *scratch)
{
	const unsigned char *data = (const unsigned char *)ring->page + getpagesize();
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE), tail = ring->page->data_tail;
	size_t count = 0;

	/* The kernel's head and tail are machine words, and wrap at that width. */
	ring->was_full = (size_t)(head - tail) + ring->stack_bytes + PERF_SAMPLE_HEAD_BYTES > ring->bytes;
	while ((size_t)(head - tail)) {
		size_t at = tail & (ring->bytes - 1), before_end = ring->bytes - at;
		const struct perf_event_header *record = (const void *)(data + at);
		size_t size = record->size;

		if (size < sizeof(*record) || size > PERF_RECORD_BYTES_MAX) {
			__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
			break;
		}
		if (size > before_end) {
			memcpy((unsigned char *)scratch + before_end, data, size - before_end);
			record = memcpy(scratch, record, before_end);
		}

		const uint64_t *words = (const uint64_t *)(record + 1);
		struct snapshot snapshot = { 0 };

		if (record->type == PERF_RECORD_LOST) {
			sink->lost += words[1];
			ring->counters.has_gap = true;
		} else if (record->type == PERF_RECORD_SAMPLE) {
			count++;
			if (parse_sample(ring, words, &snapshot)) {
				sink->visit(sink->context, &snapshot);
				touch_rest_of_stack(ring, &snapshot, scratch);
			} else {
				sink->lost++;
			}
		}
		tail += size;
		__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
	}
	return count;
}
