/* What unwinding must know of x86 instructions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/sampler/registers.h"

#define WORD_BYTES ((int)sizeof(uintptr_t))
#define CALL_BYTES_MAX 7

bool machine_ends_in_call(const unsigned char code[CALL_BYTES_MAX]);

/* The bytes that a function with a frame pointer has reserved, below its saved registers, by the instruction at
 * `reached`. False unless that is the same on every call, which alloca and realigning the stack rule out. */
bool machine_fixed_locals(const unsigned char *code, size_t code_bytes, size_t reached, uint32_t *bytes);
