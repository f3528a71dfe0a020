/* The choice of processors, from fake trees of /sys. */
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "os/affinity/cpu_affinity.h"
#include "tests/unit/unit.h"

#define IN_TREE(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

static const struct cpu_affinity_options CORES = { .one_per_core = true }, DIE = { .cache_die = true },
										 BOTH = { true, true };

static char root[PATH_MAX];
static cpu_set_t given;

static int make_root(__attribute__((unused)) void **state)
{
	struct text path = TEXT_ON(root);

	text_add(&path, P_tmpdir "/culprit-topology.XXXXXX");
	CPU_ZERO(&given);
	return mkdtemp(root) ? 0 : -1;
}

static int remove_one(const char *path, __attribute__((unused)) const struct stat *status,
                      __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *walk)
{
	return remove(path);
}

static int remove_root(__attribute__((unused)) void **state)
{
	return nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static PRINTF_LIKE(3) void put(int processor, const char *name, const char *format, ...)
{
	char buffer[2 * PATH_MAX], content[64];
	struct text path = TEXT_ON(buffer), text = TEXT_ON(content);
	va_list arguments;

	text_format(&path, "%s/sys/devices/system/cpu/cpu%d/%s", root, processor, name);
	for (char *slash = buffer + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(buffer, 0700);
	}
	va_start(arguments, format);
	text_vformat(&text, format, arguments);
	va_end(arguments);

	FILE *file = fopen(buffer, "we");

	assert_non_null(file);
	fprintf(file, "%s\n", content);
	fclose(file);
}

/* Adds cores whose processor numbers are `step` apart. Unless `apart` is 0, each has a sibling `apart` above. */
static void add_cores(int first, int count, int step, int apart, const char *l3_list, int l3_mib)
{
	for (int core = first; core < first + count * step; core += step) {
		for (int sibling = 0; sibling <= (apart != 0); sibling++) {
			int processor = core + sibling * apart;

			CPU_SET(processor, &given);
			if (apart)
				put(processor, "topology/thread_siblings_list", "%d%c%d", core, apart == 1 ? '-' : ',', core + apart);
			else
				put(processor, "topology/thread_siblings_list", "%d", core);
			put(processor, "cache/index2/level", "2");
			put(processor, "cache/index2/size", "1024K");
			put(processor, "cache/index2/shared_cpu_list", "%d", core);
			if (!l3_list)
				continue;
			put(processor, "cache/index3/level", "3");
			put(processor, "cache/index3/size", "%dK", l3_mib * 1024);
			put(processor, "cache/index3/shared_cpu_list", "%s", l3_list);
		}
	}
}

static void add_two_dies(int first_mib, int second_mib)
{
	add_cores(0, 8, 1, 16, "0-7,16-23", first_mib);
	add_cores(8, 8, 1, 16, "8-15,24-31", second_mib);
}

static void give_only(int first, int last)
{
	CPU_ZERO(&given);
	for (int i = first; i <= last; i++)
		CPU_SET(i, &given);
}

static void expect(struct cpu_affinity_options wishes, const char *processors, const char *words)
{
	static struct topology topology;
	char list_buffer[256], account_buffer[1024];
	struct text list = TEXT_ON(list_buffer), account = TEXT_ON(account_buffer);

	topology_read(&topology, root);

	cpu_set_t kept = cpu_affinity_choose(&topology, &given, wishes, &account);

	cpu_affinity_add_list(&list, &kept);
	assert_string_equal(list_buffer, processors);
	if (!strstr(account_buffer, words))
		fail_msg("it said: %s", account_buffer);
}

TEST(a_hybrid_keeps_one_of_each_adjacent_pair_and_all_small_cores)
{
	add_cores(0, 6, 2, 1, "0-19", 24);
	add_cores(12, 8, 1, 0, "0-19", 24);
	add_cores(20, 2, 1, 0, NULL, 0);
	expect(CORES, "0,2,4,6,8,10,12-21", "one processor of each core: 16 of 22 (0,2,");
	expect(DIE, "0-21", "only one L3 cache");
}

TEST(a_7950x3d_keeps_its_cache_die_and_both_options_combine)
{
	add_two_dies(96, 32);
	expect(CORES, "0-15", "16 of 32");
	expect(DIE, "0-7,16-23", "die with 96 MiB of L3 cache: 16 of 32 (0-7,16-23).");
	expect(BOTH, "0-7", "8 of 16 (0-7).");
}

TEST(the_cache_die_need_not_be_the_first)
{
	add_two_dies(32, 96);
	expect(BOTH, "8-15", "96 MiB");
}

TEST(a_7900x3d_has_too_few_cores_on_its_cache_die)
{
	add_cores(0, 6, 1, 12, "0-5,12-17", 96);
	add_cores(6, 6, 1, 12, "6-11,18-23", 32);
	expect(DIE, "0-23", "has 6 cores that the game may use, and 8 are needed");
	expect(BOTH, "0-11", "12 of 24");
}

TEST(equal_dies_are_all_kept)
{
	add_two_dies(32, 32);
	expect(DIE, "0-31", "no die has more");
}

TEST(a_restricted_set_is_only_ever_narrowed)
{
	add_two_dies(96, 32);
	give_only(14, 31);
	expect(CORES, "14-29", "16 of 18");
	expect(BOTH, "16-23", "8 of 18");
	give_only(8, 15);
	expect(DIE, "8-15", "has 0 cores");
	expect(CORES, "8-15", "no two of the game's processors share a core");
	give_only(0, 7);
	expect(DIE, "0-7", "already");
}

TEST(gaps_and_offline_processors_are_passed_over)
{
	add_cores(0, 8, 2, 64, "0", 96);
	add_cores(32, 8, 2, 64, "32", 32);
	expect(BOTH, "0,2,4,6,8,10,12,14", "8 of 16");
	put(2, "online", "0");
	CPU_CLR(2, &given);
	expect(BOTH, "0,4,6,8,10,12,14,66", "8 of 15");
	put(66, "online", "0");
	CPU_CLR(66, &given);
	expect(BOTH, "0,4,6,8,10,12,14,32,34,36,38,40,42,44,46", "has 7 cores");
}

TEST(missing_and_garbled_files_take_no_processor_away)
{
	give_only(0, 3);
	expect(BOTH, "0-3", "tells of no L3 cache. one_per_core does nothing: the kernel does not tell");
	add_cores(0, 1, 2, 1, NULL, 0);
	put(2, "topology/thread_siblings_list", "99999999999999999999");
	put(3, "topology/thread_siblings_list", "none");
	expect(BOTH, "0,2-3", "3 of 4");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_TREE(a_hybrid_keeps_one_of_each_adjacent_pair_and_all_small_cores),
		IN_TREE(a_7950x3d_keeps_its_cache_die_and_both_options_combine),
		IN_TREE(the_cache_die_need_not_be_the_first),
		IN_TREE(a_7900x3d_has_too_few_cores_on_its_cache_die),
		IN_TREE(equal_dies_are_all_kept),
		IN_TREE(a_restricted_set_is_only_ever_narrowed),
		IN_TREE(gaps_and_offline_processors_are_passed_over),
		IN_TREE(missing_and_garbled_files_take_no_processor_away),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
