#include "os/unwind/sites.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/units.h"
#include "os/unwind/hash.h"
#include "os/unwind/machine.h"

#define SITES_MAX (1u << 16)
#define BUCKET_BITS 15
#define NAME_BYTES 256
#define FUNCTION_BYTES_MAX (1u << 17)
#define LOCALS_BYTES_MAX (1u << 20)

struct sites {
	struct stacks *stacks;
	struct regions regions;
	uint32_t removals, epoch, count;
	uint32_t buckets[1u << BUCKET_BITS];
	struct site all[SITES_MAX + 1];
};

struct sites *sites_create(struct stacks *stacks)
{
	struct sites *sites =
		mmap(NULL, sizeof(*sites), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (sites == MAP_FAILED)
		return NULL;
	madvise(sites, sizeof(*sites), MADV_NOHUGEPAGE);
	sites->stacks = stacks;
	return sites;
}

void sites_destroy(struct sites *sites)
{
	if (!sites)
		return;
	regions_clear(&sites->regions);
	munmap(sites, sizeof(*sites));
}

static void forget_all(struct sites *sites)
{
	memset(sites->buckets, 0, sizeof(sites->buckets));
	sites->count = 0;
	sites->removals = sites->regions.removals;
	sites->epoch++;
}

static struct stack_node name_in_module(struct stacks *stacks, const struct region *region, uintptr_t address)
{
	struct code_range function = { address, 0 };
	char name[NAME_BYTES];
	struct text text = TEXT_ON(name);

	cfi_function(region->cfi, address, &function);
	if (!symbols_find(region->symbols, address, &function.start, &text)) {
		const char *slash = strrchr(region->mapping.path, '/');

		text_add_plain(&text, slash ? slash + 1 : region->mapping.path);
		text_format(&text, "+0x%" PRIxPTR, function.start);
	}
	return (struct stack_node){ 0, region->module, address, function.start, stacks_add_name(stacks, name) };
}

static void describe(struct sites *sites, struct site *site)
{
	struct region *region = site->region;
	unsigned char code[CALL_BYTES_MAX];

	site->ends_call = memory_copy(code, site->address + 1 - sizeof(code), sizeof(code)) &&
	                  machine_ends_in_call(code, &site->call_distance);
	site->node = (struct stack_node){ .address = site->address, .name = CODE_IN_NO_FILE };
	if (!region->image)
		return;
	site->rule = cfi_rule(region->cfi, site->address - region->image->bias);
	if (!region->module)
		region->module = stacks_add_module(sites->stacks, &region->image->module);
	if (region->module)
		site->node = name_in_module(sites->stacks, region, site->address - region->image->bias);
}

static struct site *look_up(struct sites *sites, uintptr_t address)
{
	for (uint32_t i = sites->buckets[hash_to_bits(address, BUCKET_BITS)]; i; i = sites->all[i].next_in_bucket)
		if (sites->all[i].address == address)
			return &sites->all[i];
	return NULL;
}

static struct site *check_or_add(struct sites *sites, uintptr_t address, int64_t sampled_ns)
{
	struct region *region = regions_find(&sites->regions, address, sampled_ns);

	if (sites->removals != sites->regions.removals || sites->count == SITES_MAX)
		forget_all(sites);
	if (!region)
		return NULL;

	struct site *site = look_up(sites, address);
	uint32_t *bucket = &sites->buckets[hash_to_bits(address, BUCKET_BITS)];

	if (!site) {
		site = &sites->all[++sites->count];
		*site = (struct site){ .next_in_bucket = *bucket };
		*bucket = sites->count;
	}
	/* Generated code is rewritten in place, and a region may have shrunk. */
	if (site->region != region || !region->image) {
		*site = (struct site){ .address = address, .region = region, .next_in_bucket = site->next_in_bucket };
		describe(sites, site);
	}
	return site;
}

struct site *sites_find(struct sites *sites, uintptr_t address, int64_t sampled_ns)
{
	struct site *site = look_up(sites, address);

	if (!site || !site->region->image || site->region->checked_ns < sampled_ns || address >= site->region->mapping.end)
		site = check_or_add(sites, address, sampled_ns);
	return site && site->region->sure_from_ns <= sampled_ns ? site : NULL;
}

uint32_t sites_epoch(const struct sites *sites)
{
	return sites->epoch;
}

bool sites_is_code(const struct sites *sites, uintptr_t address)
{
	return regions_hold(&sites->regions, address);
}

static int32_t measure_frame(const struct site *site)
{
	const struct image *image = site->region->image;
	uintptr_t address = site->address - image->bias;
	struct code_range function;
	uint32_t locals = 0;
	int32_t saved = 0;

	if (!cfi_function(site->region->cfi, address, &function) || function.bytes > FUNCTION_BYTES_MAX)
		return ABSENT;

	unsigned char *code = malloc(function.bytes);
	bool is_fixed = code && image_copy(code, image, function.start, function.bytes) &&
	                machine_fixed_locals(code, function.bytes, address - function.start, &locals);

	free(code);
	for (size_t i = 0; i < site->rule.save_count; i++)
		saved = MIN(saved, site->rule.saves[i].offset);
	if (!is_fixed || locals > LOCALS_BYTES_MAX || saved < -RULE_SAVES_MAX * WORD_BYTES)
		return ABSENT;
	/* Calls are made from a multiple of 16, which Clang may reach with a push. */
	return site->ends_call ? ((int32_t)locals - saved + 15) & ~15 : (int32_t)locals - saved;
}

int32_t sites_frame_bytes(struct site *site)
{
	if (!site->frame_bytes)
		site->frame_bytes = measure_frame(site);
	return site->frame_bytes;
}
