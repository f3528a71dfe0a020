/* What a profile adds to a report: `sampling`, `functions`, `locks` and `blamed`, the `functions` of its `cpu_zones`,
 * and the stacks of its worst frames. docs/profile.md describes them. */
#pragma once

#include "cli/profile/profile.h"

/* To the report of a subject that has a profile. */
void findings_add(const struct loaded_run *run);
/* Gives a `slow` event its `stack`. */
void findings_add_stack(const struct profile *profile, json_t *event);
/* The node of a `stack_id`; 0 if the samples end before it. */
uint32_t findings_node(const struct profile *profile, uint64_t stack_id);

/* { name, module, self, total, callers, callees }, which the caller owns. Each of the two is a list of sites as from
 * sites_pack with `samples`, the heaviest first, in which file and line are those of the call. */
json_t *findings_pack_relatives(const struct profile *profile, uint32_t function);
