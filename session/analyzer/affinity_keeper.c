#include "session/analyzer/affinity_keeper.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "os/affinity/affinities.h"
#include "os/affinity/cpu_affinity.h"
#include "os/sensors/sensor_reader.h"
#include "session/writer/writer.h"

/* New threads inherit their place. Looking again is for those that choose one. */
#define AGAIN_EVERY_NS (500 * NS_PER_MS)
#define PASSES_MAX 8

static const char *root;
static struct affinities affinities;
static struct cpu_affinity_options wishes;
static bool has_something_to_undo;
static int64_t placed_t_ns;
static int taken_away;

void affinity_keeper_prepare(void)
{
	const char *folder = secure_getenv(SENSORS_ROOT_VARIABLE);

	root = folder ? strdup(folder) : NULL;
}

static const struct topology *this_machine(void)
{
	static struct topology topology;
	static bool is_read;

	if (!is_read)
		topology_read(&topology, root ? root : "");
	is_read = true;
	return &topology;
}

static void place(struct text *account)
{
	static bool told_of_failure;
	const struct text empty = *account;
	bool changed = true;

	for (int pass = 0; changed && pass < PASSES_MAX; pass++) {
		cpu_set_t given = affinities_survey(&affinities);

		*account = empty;

		cpu_set_t kept = cpu_affinity_choose(this_machine(), &given, wishes, account);

		taken_away = CPU_COUNT(&given) - CPU_COUNT(&kept);
		changed = affinities_narrow(&affinities, &kept);
	}
	if (affinities.has_outsider)
		text_add(account, " Threads that the game pinned to other processors stay there.");
	if (affinities.error)
		text_add(account, " Some threads could not be placed.");
	if (affinities.error && !told_of_failure)
		log_problem("one_per_core and cache_die cannot place some threads: %s", strerror(affinities.error));
	told_of_failure |= affinities.error != 0;
	has_something_to_undo = affinities_age(&affinities);
}

/* An A/B run goes back and forth between two accounts, and each is told once. */
static void tell(const struct placement_event *event, bool alternates)
{
	static char last[sizeof(event->text)], before_last[sizeof(event->text)];

	if (strcmp(event->text, last) == 0 || (alternates && strcmp(event->text, before_last) == 0))
		return;
	memcpy(before_last, last, sizeof(last));
	memcpy(last, event->text, sizeof(last));
	writer_add(EVENT_PLACEMENT, event, sizeof(*event));
}

static bool is_side_b(const struct config *config)
{
	return config->one_per_core.is_ab ? config->one_per_core.on : config->cache_die.on;
}

void affinity_keeper_update(const struct config *config, int64_t t_ns)
{
	bool is_wanted = config->one_per_core.on || config->cache_die.on;
	bool is_new = config->one_per_core.on != wishes.one_per_core || config->cache_die.on != wishes.cache_die;

	if (!is_new && (!(is_wanted || has_something_to_undo) || t_ns - placed_t_ns < AGAIN_EVERY_NS))
		return;

	bool alternates = config->one_per_core.is_ab || config->cache_die.is_ab;
	struct placement_event event = { .t_ns = t_ns };
	struct text account = TEXT_ON(event.text);

	wishes = (struct cpu_affinity_options){ config->one_per_core.on, config->cache_die.on };
	placed_t_ns = t_ns;
	if (alternates)
		text_format(&account, "On side %c: ", is_side_b(config) ? 'B' : 'A');
	place(&account);
	if (!is_wanted)
		text_add(&account, "one_per_core and cache_die are off, so each thread has the processors that it had chosen.");
	tell(&event, alternates);
}

int affinity_keeper_taken_away(void)
{
	return taken_away;
}
