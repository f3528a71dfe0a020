/* The debug names that the game gave its most recent pipelines. Any thread, and none waits. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A NULL name forgets it. */
void pipeline_name_set(uint64_t pipeline, const char *name);
/* Writes the name as plain text, or nothing if there is none. */
void pipeline_name_get(uint64_t pipeline, char *name, size_t capacity);
