#include "cli/profile/folded.h"

#include <inttypes.h>
#include <string.h>

#include "cli/profile/profile.h"
#include "cli/profile/sums.h"

/* Stacks that differ only in their addresses, or in which thread of one name ran them, make one line. So they are
 * merged into a tree of names, whose roots are threads. A branch's number is its index in `branches` plus 1. */
struct tree {
	const struct profile *profile;
	struct sums branches; /* By the parent's number, and the function or, for a root, the thread's id. */
};

static int32_t first_tid_of_name(const struct samples *samples, int32_t tid)
{
	const char *name = samples_thread_name(samples, tid);

	for (size_t i = 0; *name && i < samples->thread_count; i++)
		if (strcmp(samples->threads[i].name, name) == 0)
			return samples->threads[i].tid;
	return tid;
}

static void add_stack(struct tree *tree, int32_t tid, uint32_t node, int64_t ns)
{
	const struct code_frame *frames[PROFILE_FRAMES_MAX] = { profile_locate(tree->profile, node)->frames };
	size_t count = node == 0 ? 1 : profile_stack(tree->profile, node, frames);
	size_t place = sums_add(&tree->branches, 0, (uint32_t)tid, 0);

	while (count-- > 0)
		place = sums_add(&tree->branches, (uint32_t)place + 1, frames[count]->function, count == 0 ? ns : 0);
}

/* Names are plain already, so they hold no newline. */
static void write_name(FILE *stream, const char *name)
{
	for (; *name; name++)
		fputc_unlocked(*name == ';' ? ':' : *name, stream);
}

static void write_path(FILE *stream, const struct tree *tree, const struct sum *branch)
{
	if (branch->group != 0) {
		write_path(stream, tree, &tree->branches.at[branch->group - 1]);
		fputc(';', stream);
		write_name(stream, profile_name(tree->profile, branch->item));
		return;
	}

	const char *thread = samples_thread_name(tree->profile->samples, (int32_t)branch->item);

	if (*thread)
		write_name(stream, thread);
	else
		fprintf(stream, "thread %" PRIu32, branch->item);
}

bool folded_write(FILE *stream, const struct loaded_run *run)
{
	const struct profile *profile = run->profile;
	struct samples_cursor cursor = { 0 };
	struct sums stacks = { 0 };
	struct tree tree = { .profile = profile };
	int32_t tid = 0;

	for (const struct placed_sample *sample; (sample = profile_next(profile, &cursor));)
		if (sample->doing == CAUSE_CPU)
			sums_add(&stacks, (uint32_t)sample->tid, sample->stack, sample->length_ns);
	sums_rank(&stacks);
	for (size_t i = 0; i < stacks.count; i++) {
		if (i == 0 || stacks.at[i].group != stacks.at[i - 1].group)
			tid = first_tid_of_name(profile->samples, (int32_t)stacks.at[i].group);
		add_stack(&tree, tid, stacks.at[i].item, stacks.at[i].ns);
	}
	for (size_t i = 0; i < tree.branches.count; i++) {
		if (tree.branches.at[i].ns == 0)
			continue;
		write_path(stream, &tree, &tree.branches.at[i]);
		fprintf(stream, " %" PRIu64 "\n", profile_in_samples(profile, tree.branches.at[i].ns));
	}
	sums_finish(&tree.branches);
	sums_finish(&stacks);
	return true;
}
