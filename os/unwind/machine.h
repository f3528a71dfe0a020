/* What unwinding must know of x86 instructions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/sampler/registers.h"

#define WORD_BYTES ((int)sizeof(uintptr_t))
#define CALL_BYTES_MAX 7

bool machine_ends_in_call(const unsigned char code[CALL_BYTES_MAX]);

/* Finds how many bytes a function with a frame pointer has reserved below its saved registers, at offset `reached`.
 * Returns false if that may vary between calls, as it does with alloca or a realigned stack. */
bool machine_fixed_locals(const unsigned char *code, size_t code_bytes, size_t reached, uint32_t *bytes);
