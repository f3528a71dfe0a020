/* Snapshots of the test's own thread, and their stacks as text. */
#pragma once

#include "os/unwind/unwinder.h"

/* Keeps a function whole and under its own name, and its calls from becoming jumps. */
#define KEPT __attribute__((noinline, used))
#define AFTER_CALL() __asm__ volatile("" ::: "memory")

extern struct snapshot shot;
extern unsigned char shot_stack[32 * 1024];
extern struct stack_table shot_table;

int shot_set_up(void **state);
int shot_tear_down(void **state);
/* Fills `shot` with a snapshot taken inside this function. */
void shot_take(void);
/* Returns the innermost node of `shot`, or NULL. */
const struct stack_node *shot_unwind(void);
/* Returns the function names from the caller of shot_take outwards, each followed by a space. */
const char *shot_names(void);
bool shot_begins(const char *names);
bool shot_reaches_start(void);
