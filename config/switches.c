#include "config/switches.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "config/word.h"

#define PREFIX_BYTES (sizeof(SWITCH_PREFIX) - 1)

static pthread_mutex_t add_lock = PTHREAD_MUTEX_INITIALIZER;
/* A key is written completely before the count includes it, and never changes. So readers need no lock. */
static _Atomic int count;

int switches_find(const char *name)
{
	for (int i = 0, known = atomic_load_explicit(&count, memory_order_acquire); i < known; i++)
		if (word_equal(name, switch_keys[i] + PREFIX_BYTES))
			return i;
	return -1;
}

static bool is_good_name(const char *name, struct text *problem)
{
	char plain[SWITCH_NAME_BYTES_MAX + 1];

	TEXT_COPY_PLAIN(plain, name);
	if (*name && *name != ' ' && strcmp(plain, name) == 0 && !strpbrk(name, "=:#;,"))
		return true;
	text_add(problem, "a switch cannot be named ");
	word_cite(problem, name);
	text_format(problem, "; a name follows the point at once, and has 1 to %d bytes of text without = : # ; or a comma",
	            SWITCH_NAME_BYTES_MAX);
	return false;
}

const struct option_def *switches_add(const char *key, struct text *problem)
{
	const char *name = key + PREFIX_BYTES;

	if (!is_good_name(name, problem))
		return NULL;
	pthread_mutex_lock(&add_lock);

	int index = switches_find(name);

	if (index < 0 && count < SWITCHES_MAX) {
		struct text kept = TEXT_ON(switch_keys[count]);

		text_format(&kept, SWITCH_PREFIX "%s", name);
		option_count++;
		index = count++;
	}
	pthread_mutex_unlock(&add_lock);
	if (index >= 0)
		return &options[option_first_switch + index];
	text_format(problem, "there is no room for %s: a run can name %d switches", key, SWITCHES_MAX);
	return NULL;
}

const struct option_def *switches_check(const char *key, struct option_def *room, struct text *problem)
{
	*room = options[option_first_switch];
	room->key = key;
	return is_good_name(key + PREFIX_BYTES, problem) ? room : NULL;
}
