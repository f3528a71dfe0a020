/* One function's samples by line and by instruction, as the JSON object that `culprit annotate --json` prints, from
 * which the text view is printed, and which the HTML report embeds. docs/annotate.md lists every field. In short:
 *
 *   { "name": "step", "module": "game", "self": 700, "total": 900, "selected": 1500,
 *     "notes": ["One sentence each: why a part is missing, or may mislead."],
 *     "source": [
 *       { "function": "step", "file": "/src/world.c", "lines": [
 *         { "line": 41, "text": "    hash = mix(hash);", "self": 650, "total": 650, "inlined": ["mix"] },
 *         { "line": 42, "text": "    draw(hash);", "total": 200, "callees": [{ "name": "draw", "total": 200 }] } ] },
 *       { "function": "mix", "is_inlined": true, "file": "/src/hash.h", "lines": [...] } ],
 *     "inlined": [{ "name": "mix", "self": 650, "total": 650 }],
 *     "instructions": [
 *       { "address": "0x1130", "text": "imul rax, rdx", "self": 650, "total": 650, "block": 0, "line": 41,
 *         "inlined": ["mix"], "inlined_at": "hash.h:7", "latency": 3, "throughput": 1, "ports": "p1" },
 *       { "address": "0x1134", "text": "jne 0x1130", "block": 0, "line": 40, "jump": 0 },
 *       { "address": "0x1136", "text": "call 0x1200", "target": "draw", "total": 200, "callees": [...] },
 *       { "address": "0x1040", "text": "ud2", "starts_range": true } ] }
 *
 * `self` counts the running samples in the function's own instructions, which include those inlined into it, and
 * `total` adds those in what it calls. A line's or instruction's counts are absent where they are 0. A share is a count
 * over the function's count of the same name. `block` is an index into `source`, and `jump` into `instructions`. A
 * line has no `text` where its file cannot be read. With the processor's counters, the function and its lines have
 * `ipc`, `cache_miss_percent` and `branch_miss_percent`. All strings are plain text, with tabs expanded. */
#pragma once

#include <jansson.h>

#include "cli/annotate/annotate_options.h"
#include "cli/annotate/cost.h"

/* Returns a new annotation of the selected samples. `stacks` is from cost_of_stacks. Returns NULL, with a sentence
 * added to `problem`, if the function has no samples or its code cannot be read. */
json_t *annotation_create(const struct profile *profile, const struct cost *stacks, uint32_t function,
                          const struct annotation_options *options, struct text *problem);
