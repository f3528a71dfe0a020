#include "cli/profile/sums.h"

#include "base/hash.h"
#include "base/macros.h"
#include "base/sorted.h"
#include "cli/profile/allocation.h"

#define SLOTS_MIN 64

static uint32_t *slot_of(const struct sums *sums, uint32_t group, uint32_t item)
{
	for (size_t at = hash_mix((uint64_t)group << 32 | item);; at++) {
		uint32_t *slot = &sums->slots[at & (sums->slot_count - 1)];

		if (*slot == 0 || (sums->at[*slot - 1].group == group && sums->at[*slot - 1].item == item))
			return slot;
	}
}

size_t sums_add(struct sums *sums, uint32_t group, uint32_t item, int64_t ns)
{
	if (2 * sums->count >= sums->slot_count) {
		free(sums->slots);
		sums->slot_count = MAX(2 * sums->slot_count, SLOTS_MIN);
		sums->slots = memory_alloc(sums->slot_count, sizeof(*sums->slots));
		for (size_t i = 0; i < sums->count; i++)
			*slot_of(sums, sums->at[i].group, sums->at[i].item) = (uint32_t)i + 1;
	}

	uint32_t *slot = slot_of(sums, group, item);

	if (*slot == 0) {
		*MEMORY_APPEND(sums->at, sums->count) = (struct sum){ group, item, 0 };
		*slot = (uint32_t)sums->count;
	}
	sums->at[*slot - 1].ns += ns;
	return *slot - 1;
}

static int by_rank(const void *first, const void *second)
{
	const struct sum *a = first, *b = second;

	if (a->group != b->group)
		return ORDER_OF(a->group, b->group);
	return a->ns != b->ns ? ORDER_OF(b->ns, a->ns) : ORDER_OF(a->item, b->item);
}

void sums_rank(struct sums *sums)
{
	memory_sort(sums->at, sums->count, sizeof(*sums->at), by_rank);
}

void sums_finish(struct sums *sums)
{
	free(sums->at);
	free(sums->slots);
	*sums = (struct sums){ 0 };
}
