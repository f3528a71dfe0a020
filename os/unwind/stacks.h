/* Adds modules, names and stacks to a stack_table, and stores each only once. For one thread only. */
#pragma once

#include <stddef.h>

#include "core/input/sample.h"

/* The table is smaller in a 32-bit process, where addresses are scarce. */
#define STACK_NODES_MAX (UINTPTR_MAX > UINT32_MAX ? 1u << 20 : 1u << 18)
#define STACK_MODULES_MAX 4096

struct stacks;

/* `table` must start zeroed. Its memory becomes resident only as it fills. Returns NULL if out of memory. */
struct stacks *stacks_create(struct stack_table *table, uint32_t nodes_max);
/* Accepts NULL. */
void stacks_destroy(struct stacks *stacks);

/* Returns the module's id, or 0 if there is no room. */
uint32_t stacks_add_module(struct stacks *stacks, const struct code_module *module);
/* Returns the stored name, so equal names have the same address. Returns "?" if there is no room. */
const char *stacks_add_name(struct stacks *stacks, const char *name);
/* Returns the stack's id, or 0 if the table is full. The frames come innermost first; their `caller` is ignored. The
 * last eighth of the table takes only innermost frames, so that functions' self time stays right for longer. */
uint32_t stacks_add(struct stacks *stacks, const struct stack_node *const *frames, size_t count);
