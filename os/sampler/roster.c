#include "os/sampler/roster.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

/* A listing skips threads if others end meanwhile. */
#define LIST_EVERY_NS (500 * NS_PER_MS)
/* A thread begins with its parent's name. */
#define RENAMED_WITHIN_NS (200 * NS_PER_MS)
#define DORMANT_AFTER_NS (100 * NS_PER_MS)
/* A clock takes up to a microsecond to read, so the more threads there are, the rarer a sweep of all is. */
#define SWEEP_PAUSE_A_THREAD_NS (50 * NS_PER_US)
#define DOT_ENTRIES 2

bool roster_open(struct roster *roster)
{
	tasks_init(&roster->tasks);
	roster->folder = opendir("/proc/self/task");
	return roster->folder != NULL;
}

void roster_close(struct roster *roster)
{
	tasks_finish(&roster->tasks);
	if (roster->folder)
		closedir(roster->folder);
}

/* NULL if there is none. */
static struct sampled_thread *find(struct roster *roster, int32_t tid)
{
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (thread->tid == tid && !thread->has_ended)
			return thread;
	return NULL;
}

/* The kernel lists threads oldest first, so a birth that a death hides from the count still changes the last entry. */
static bool has_changed(struct roster *roster)
{
	if (tasks_count(&roster->tasks) != roster->listed_count)
		return true;
	seekdir(roster->folder, (long)(DOT_ENTRIES + roster->listed_count - 1));

	const struct dirent *newest = readdir(roster->folder);

	return !newest || newest->d_ino != roster->newest_inode;
}

static void note_listed(struct roster *roster, int32_t tid, uint64_t inode, int64_t now_ns)
{
	struct sampled_thread *known = find(roster, tid);

	if (known && known->inode == inode) {
		known->is_listed = true;
		return;
	}
	if (known)
		known->has_ended = true;
	if (roster->count < ROSTER_THREADS_MAX) {
		roster->threads[roster->count++] = (struct sampled_thread){ .tid = tid,
			                                                        .inode = inode,
			                                                        .is_listed = true,
			                                                        .found_ns = now_ns,
			                                                        .seen_to_run_ns = now_ns,
			                                                        .cpu_ns = ABSENT };
	} else if (!roster->has_overflowed) {
		log_problem("the profile leaves threads out: the game has more than %d", ROSTER_THREADS_MAX);
		roster->has_overflowed = true;
	}
}

void roster_follow(struct roster *roster, int64_t now_ns)
{
	if (now_ns - roster->listed_ns < LIST_EVERY_NS && !has_changed(roster))
		return;
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		thread->is_listed = false;
	roster->listed_count = 0;
	roster->listed_ns = now_ns;
	rewinddir(roster->folder);
	for (const struct dirent *entry; (entry = readdir(roster->folder));) {
		if (entry->d_name[0] == '.')
			continue;
		note_listed(roster, (int32_t)strtol(entry->d_name, NULL, 10), entry->d_ino, now_ns);
		roster->newest_inode = entry->d_ino;
		roster->listed_count++;
	}
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (!thread->is_listed && clock_read_ns(tasks_cpu_clock(thread->tid)) == ABSENT)
			thread->has_ended = true;
}

static bool is_ours(struct roster *roster, int32_t tid)
{
	if (tid == gettid())
		return true;

	const char *name = tid == getpid() ? NULL : tasks_read(&roster->tasks, tid, TASK_NAME, false);

	return name && text_starts_with(name, "culprit-");
}

void roster_sweep(struct roster *roster, int64_t now_ns)
{
	bool sweeps_all = now_ns - roster->all_swept_ns >= (int64_t)roster->count * SWEEP_PAUSE_A_THREAD_NS;

	if (sweeps_all)
		roster->all_swept_ns = now_ns;
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++) {
		thread->was_swept = sweeps_all || now_ns - thread->seen_to_run_ns < DORMANT_AFTER_NS;
		if (!thread->was_swept)
			continue;

		int64_t cpu_ns = clock_read_ns(tasks_cpu_clock(thread->tid));
		bool is_new = thread->cpu_ns == ABSENT, had_not_run = thread->cpu_ns == 0;

		thread->has_ended |= cpu_ns == ABSENT;
		if (thread->has_ended)
			continue;
		thread->ran_ns = is_new ? 0 : MAX(cpu_ns - thread->cpu_ns, 0);
		thread->cpu_ns = cpu_ns;
		if (thread->ran_ns)
			thread->seen_to_run_ns = now_ns;
		if (is_new ||
		    (thread->ran_ns && (had_not_run || thread->is_ours || now_ns - thread->found_ns < RENAMED_WITHIN_NS)))
			thread->is_ours = is_ours(roster, thread->tid);
	}
}

void roster_drop_ended(struct roster *roster)
{
	for (size_t i = roster->count; i-- > 0;)
		if (roster->threads[i].has_ended)
			roster->threads[i] = roster->threads[--roster->count];
}
