/* Adds to a stack_table, keeping one of each module, name and stack. One thread. */
#pragma once

#include <stddef.h>

#include "core/input/sample.h"

/* Fewer where addresses are scarce. */
#define STACK_NODES_MAX (UINTPTR_MAX > UINT32_MAX ? 1u << 20 : 1u << 18)
#define STACK_MODULES_MAX 4096

struct stacks;

/* The table starts zeroed. Its memory is touched only as it fills, and never freed. NULL if there is too little. */
struct stacks *stacks_create(struct stack_table *table, uint32_t nodes_max);
/* Accepts NULL. */
void stacks_destroy(struct stacks *stacks);

/* 0 if there is no room. */
uint32_t stacks_add_module(struct stacks *stacks, const struct code_module *module);
/* Equal names have the same address. "?" if there is no room. */
const char *stacks_add_name(struct stacks *stacks, const char *name);
/* The frames come innermost first, and their `caller` is ignored. The last eighth of the table takes only the innermost
 * frame of a new stack, so that functions' own time stays right for longer. 0 when that is full too. */
uint32_t stacks_add(struct stacks *stacks, const struct stack_node *const *frames, size_t count);
