#include "os/affinity/cpu_affinity.h"

/* With fewer cores on the die, a game tends to lose more from the missing cores than it gains from the cache. */
#define DIE_CORES_MIN 8

void cpu_affinity_add_list(struct text *text, const cpu_set_t *set)
{
	const char *comma = "";

	for (int last = 0; last < CPU_SETSIZE; last++) {
		int first = last;

		if (!CPU_ISSET(first, set))
			continue;
		while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, set))
			last++;
		text_format(text, "%s%d", comma, first);
		if (last > first)
			text_format(text, "-%d", last);
		comma = ",";
	}
}

/* A processor whose core is unknown is assumed not to share it. */
static cpu_set_t first_of_each_core(const struct topology *topology, const cpu_set_t *set)
{
	cpu_set_t kept = { 0 }, cores = { 0 };

	for (int i = 0; i < CPU_SETSIZE; i++) {
		int core = topology->processors[i].core;

		if (!CPU_ISSET(i, set) || (core != TOPOLOGY_UNKNOWN && CPU_ISSET(core, &cores)))
			continue;
		CPU_SET(i, &kept);
		if (core != TOPOLOGY_UNKNOWN)
			CPU_SET(core, &cores);
	}
	return kept;
}

static bool knows_a_core(const struct topology *topology, const cpu_set_t *set)
{
	for (int i = 0; i < CPU_SETSIZE; i++)
		if (CPU_ISSET(i, set) && topology->processors[i].core != TOPOLOGY_UNKNOWN)
			return true;
	return false;
}

static void keep(cpu_set_t *set, const cpu_set_t *kept, struct text *message)
{
	text_format(message, ": %d of %d (", CPU_COUNT(kept), CPU_COUNT(set));
	cpu_affinity_add_list(message, kept);
	text_add(message, ").");
	*set = *kept;
}

static void keep_one_per_core(const struct topology *topology, cpu_set_t *set, struct text *message)
{
	cpu_set_t kept = first_of_each_core(topology, set);

	if (!knows_a_core(topology, set)) {
		text_add(message, "one_per_core does nothing: the kernel does not tell which processors share a core.");
	} else if (CPU_EQUAL(&kept, set)) {
		text_add(message, "one_per_core does nothing: no two of the game's processors share a core.");
	} else {
		text_add(message, "one_per_core keeps one processor of each core");
		keep(set, &kept, message);
	}
}

/* Returns a processor of the die with the most L3 cache. If no single die has the most, returns NULL and sets `why`. */
static const struct processor *find_cache_die(const struct topology *topology, const char **why)
{
	const struct processor *best = NULL;
	bool has_other = false, has_equal = false;

	for (const struct processor *each = topology->processors; each < topology->processors + CPU_SETSIZE; each++) {
		if (each->die == TOPOLOGY_UNKNOWN || (best && each->die == best->die))
			continue;
		has_other = best != NULL;
		if (!best || each->l3_kib > best->l3_kib) {
			best = each;
			has_equal = false;
		} else if (each->l3_kib == best->l3_kib) {
			has_equal = true;
		}
	}
	*why = !best        ? "the kernel tells of no L3 cache"
	       : !has_other ? "there is only one L3 cache"
	                    : "no die has more L3 cache than every other";
	return has_other && !has_equal ? best : NULL;
}

static void keep_cache_die(const struct topology *topology, cpu_set_t *set, struct text *message)
{
	const char *why;
	const struct processor *best = find_cache_die(topology, &why);
	cpu_set_t kept = { 0 };

	if (!best) {
		text_format(message, "cache_die does nothing: %s.", why);
		return;
	}
	for (int i = 0; i < CPU_SETSIZE; i++)
		if (CPU_ISSET(i, set) && topology->processors[i].die == best->die)
			CPU_SET(i, &kept);

	cpu_set_t cores = first_of_each_core(topology, &kept);

	if (CPU_EQUAL(&kept, set)) {
		text_add(message, "cache_die does nothing: the game is on the die with the largest L3 cache already.");
	} else if (!knows_a_core(topology, set)) {
		text_add(message, "cache_die does nothing: the kernel does not tell which processors share a core.");
	} else if (CPU_COUNT(&cores) < DIE_CORES_MIN) {
		text_add(message, "cache_die does nothing: the die with the largest L3 cache has ");
		text_add_counted(message, CPU_COUNT(&cores), "core");
		text_format(message, " that the game may use, and %d are needed.", DIE_CORES_MIN);
	} else {
		text_format(message, "cache_die keeps the processors of the die with %u MiB of L3 cache", best->l3_kib / 1024);
		keep(set, &kept, message);
	}
}

cpu_set_t cpu_affinity_choose(const struct topology *topology, const cpu_set_t *given,
                              struct cpu_affinity_options options, struct text *message)
{
	cpu_set_t set = *given;

	if (options.cache_die)
		keep_cache_die(topology, &set, message);
	if (options.cache_die && options.one_per_core)
		text_add(message, " ");
	if (options.one_per_core)
		keep_one_per_core(topology, &set, message);
	return set;
}
