/* Turns what a front end reports through pointers into observations, and gives them to the analysis. */
#pragma once

#include "core/analysis.h"

/* OBSERVE(analysis, STOP, .stop = stop) */
#define OBSERVE(analysis, its_kind, ...) \
	analysis_observe(analysis, &(struct observation){ .kind = OBSERVED_##its_kind, __VA_ARGS__ })

/* Call before observing the thread's sample. */
void observe_calls(struct analysis *analysis, int32_t tid, const struct calls_since *since);
/* Also defines the counters that its steps are the first to measure. The list may be NULL if they measure none. */
void observe_batch(struct analysis *analysis, const struct gpu_batch *batch, const struct counter_list *counters);
void observe_commands(struct analysis *analysis, int64_t at_ns, const struct command_totals *commands);
/* Also defines the modules and nodes that are new, up to the sample's stack. */
void observe_sample(struct analysis *analysis, const struct sample *sample, const struct stack_table *stacks);
/* Asks for the names of the pipelines that the waiting frames compiled. `get_name` writes nothing if there is none. */
void observe_pipeline_names(struct analysis *analysis,
                            void (*get_name)(uint64_t pipeline, char *name, size_t capacity));
