#include "core/threads.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "core/sorted.h"

static void destroy_history(struct history *history)
{
	timeline_finish(&history->timeline);
	free(history);
}

void threads_finish(struct threads *threads)
{
	for (size_t i = 0; i < threads->count; i++)
		destroy_history(threads->all[i]);
	free(threads->all);
	*threads = (struct threads){ 0 };
}

static size_t place_of(const struct threads *threads, int32_t tid)
{
	size_t at;

	SORTED_SEARCH(at, threads->count, threads->all[at]->tid >= tid);
	return at;
}

struct history *threads_find(const struct threads *threads, int32_t tid)
{
	size_t at = place_of(threads, tid);

	return at < threads->count && threads->all[at]->tid == tid ? threads->all[at] : NULL;
}

struct history *threads_get(struct threads *threads, int32_t tid)
{
	struct history *history = threads_find(threads, tid);

	/* Its id has gone to a new thread. */
	if (history && history->ended) {
		timeline_finish(&history->timeline);
		*history = (struct history){ .tid = tid };
	}
	if (history)
		return history;
	if (threads->count == threads->capacity) {
		size_t capacity = MAX(16, 2 * threads->capacity);
		struct history **all = realloc(threads->all, capacity * sizeof(struct history *));

		if (!all)
			return NULL;
		threads->all = all;
		threads->capacity = capacity;
	}
	history = calloc(1, sizeof(*history));
	if (!history)
		return NULL;

	size_t at = place_of(threads, tid);

	memmove(&threads->all[at + 1], &threads->all[at], (threads->count++ - at) * sizeof(struct history *));
	threads->all[at] = history;
	history->tid = tid;
	return history;
}

void threads_forget_before(struct threads *threads, int64_t at_ns, int64_t ended_before_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < threads->count; i++) {
		struct history *history = threads->all[i];

		if (history->ended && history->at_ns < ended_before_ns) {
			destroy_history(history);
			continue;
		}
		timeline_forget_before(&history->timeline, MIN(at_ns, history->habits.learnt_until_ns));
		threads->all[kept++] = history;
	}
	threads->count = kept;
}
