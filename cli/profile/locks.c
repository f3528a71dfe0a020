#include "cli/profile/locks.h"

#include <math.h>

#include "base/sorted.h"
#include "cli/profile/allocation.h"
#include "cli/profile/call_sites.h"

#define HOLDERS_MAX 5

struct waits {
	uint32_t site;
	uint64_t count, in_slow_frames;
	int64_t total_ns;
	struct placed_sample longest;
};

struct wait_list {
	struct waits *at;
	size_t count;
};

static void add_wait(struct wait_list *list, size_t place, uint32_t site, const struct placed_sample *wait)
{
	struct waits *waits = place < list->count ? &list->at[place] : MEMORY_APPEND(list->at, list->count);

	waits->site = site;
	waits->count++;
	waits->in_slow_frames += wait->in_slow_frame;
	waits->total_ns += wait->length_ns;
	if (wait->length_ns >= waits->longest.length_ns)
		waits->longest = *wait;
}

static int by_total(const void *first, const void *second)
{
	const struct waits *a = first, *b = second;

	return a->total_ns != b->total_ns ? ORDER_OF(b->total_ns, a->total_ns) : ORDER_OF(a->site, b->site);
}

static json_t *pack_ms(int64_t ns)
{
	return json_real(round((double)ns / (double)NS_PER_US) / 1e3);
}

/* The line, the thread and the stack are those of the longest wait. */
static json_t *pack_waits(const struct profile *profile, const struct waits *waits, int32_t tid, uint32_t stack)
{
	json_t *entry = call_sites_pack(profile, call_sites_of(profile, stack));

	json_object_update_new(entry, json_pack("{sI sI so so ss si so}", "count", (json_int_t)waits->count,
	                                        "in_slow_frames", (json_int_t)waits->in_slow_frames, "total_ms",
	                                        pack_ms(waits->total_ns), "longest_ms", pack_ms(waits->longest.length_ns),
	                                        "thread", samples_thread_name(profile->samples, tid), "tid", tid, "stack",
	                                        call_sites_pack_stack(profile, stack)));
	return entry;
}

static json_t *pack_holders(const struct profile *profile, const struct wait_list *held, uint32_t site)
{
	json_t *holders = json_array();

	for (size_t i = 0; i < held->count && json_array_size(holders) < HOLDERS_MAX; i++) {
		const struct waits *waits = &held->at[i];

		if (waits->site == site)
			json_array_append_new(holders,
			                      pack_waits(profile, waits, waits->longest.holder, waits->longest.holder_stack));
	}
	return holders;
}

json_t *locks_pack(const struct profile *profile)
{
	struct samples_cursor cursor = { 0 };
	struct call_sites sites = { 0 };
	struct sums holdings = { 0 };
	struct wait_list all = { 0 }, held = { 0 };
	json_t *locks = json_array();

	for (const struct placed_sample *wait; (wait = profile_next(profile, &cursor));) {
		if (wait->doing != CAUSE_LOCK)
			continue;

		uint32_t site = call_sites_number(&sites, call_sites_of(profile, wait->stack));

		add_wait(&all, site, site, wait);
		/* A running holder is sampled all over a function, so holders are grouped by function and not by line. */
		if (wait->holder_stack != 0)
			add_wait(&held, sums_add(&holdings, site, call_sites_of(profile, wait->holder_stack)->function, 0), site,
			         wait);
	}
	memory_sort(all.at, all.count, sizeof(*all.at), by_total);
	memory_sort(held.at, held.count, sizeof(*held.at), by_total);
	for (size_t i = 0; i < all.count; i++) {
		json_t *entry = pack_waits(profile, &all.at[i], all.at[i].longest.tid, all.at[i].longest.stack);

		json_object_set_new(entry, "holders", pack_holders(profile, &held, all.at[i].site));
		json_array_append_new(locks, entry);
	}
	free(all.at);
	free(held.at);
	sums_finish(&holdings);
	call_sites_finish(&sites);
	return locks;
}
