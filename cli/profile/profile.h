/* A run's samples, with their symbols and a selection. Memory that runs out ends the command. */
#pragma once

#include "cli/profile/selection.h"
#include "cli/profile/symbols.h"

/* With the inlined ones. A longer stack loses its outer end. */
#define PROFILE_FRAMES_MAX 512

struct profile {
	struct samples *samples;
	struct symbols *symbols;
	struct selection selection;
	/* The frames that passed under the sampler, and that the selection takes in. Where it cuts through a row of
	 * ordinary ones, they count by their share of its time. */
	double slow_frames, ordinary_frames;
	/* Whether an inlined function keeps its own samples. Otherwise they go to the function that it lies in. */
	bool charges_inlined;

	struct profile_filter *filter;
	const struct location **locations;
};

/* The subject may have been loaded with any range or none; the selection's strings must outlive the result, which the
 * caller owns. NULL with a sentence added to `problem`, also where the selection names something that the run lacks.
 * errno is then ENOENT only if the run has no samples, and the sentence says how to get some. */
struct profile *profile_open(const struct loaded_run *run, const struct selection *selection, struct text *problem);
/* Accepts NULL. */
void profile_close(struct profile *profile);

/* As samples_next, but only those selected. Waits come too: a running sample has CAUSE_CPU, and weighs `length_ns`. */
const struct placed_sample *profile_next(const struct profile *profile, struct samples_cursor *cursor);
/* Running time as a number of samples: at least 1 for any time at all. */
uint64_t profile_in_samples(const struct profile *profile, int64_t running_ns);

const char *profile_name(const struct profile *profile, uint32_t function);
/* Sets the fields `ipc`, `cache_miss_percent` and `branch_miss_percent`, each if its events were counted. */
void profile_pack_rates(json_t *object, const struct profile *profile, const uint64_t *events, int decimals);

/* Node 0, a sample with no stack, is in the function "[unknown]". */
const struct location *profile_locate(const struct profile *profile, uint32_t node);
/* A node's whole stack, innermost first. Returns the count, which is 0 for node 0. */
size_t profile_stack(const struct profile *profile, uint32_t node, const struct code_frame *frames[PROFILE_FRAMES_MAX]);

/* Among the functions, inlined or not, on any stack of the run: by its name, with or without its namespace, or by a
 * pattern with stars; "NAME@MODULE" tells two apart. Of several with one name, the one with the most selected running
 * time. 0, with a sentence that offers the nearest names added to `problem`, if there is none or no clear one. */
uint32_t profile_find_function(const struct profile *profile, const char *typed, struct text *problem);

/* Logs a line for each module that is missing or changed, and for samples that were lost or left out. */
void profile_warn(const struct profile *profile);
/* The same sentences, as an array that the caller owns. */
json_t *profile_pack_warnings(const struct profile *profile);
