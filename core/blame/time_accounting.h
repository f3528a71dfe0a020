/* Turns the samples of one thread, and its Vulkan calls between them, into its timeline. */
#pragma once

#include "core/blame/thread_state.h"
#include "core/input/call.h"

void time_accounting_add_sample(struct thread_state *state, const struct thread_sample *sample,
                                const struct calls_since *since);
