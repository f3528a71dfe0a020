/* What unwinding must know of the processor: its registers, by their DWARF numbers, and a few instructions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__i386__)
#define REGISTER_SP 4
#define REGISTER_FP 5
#define REGISTER_PC 8
#define KEPT_REGISTERS 3, 5, 6, 7
#else
#define REGISTER_SP 7
#define REGISTER_FP 6
#define REGISTER_PC 16
#define KEPT_REGISTERS 3, 6, 12, 13, 14, 15
#endif

/* Elsewhere a stack is its innermost function alone. */
#if defined(__i386__) || defined(__x86_64__)
#define MACHINE_UNWINDS true
#else
#define MACHINE_UNWINDS false
#endif

#define WORD_BYTES ((int)sizeof(uintptr_t))
#define CALL_BYTES_MAX 7

bool machine_ends_in_call(const unsigned char code[CALL_BYTES_MAX]);

/* The bytes that a function with a frame pointer has reserved, below its saved registers, by the instruction at
 * `reached`. False unless that is the same on every call, which alloca and realigning the stack rule out. */
bool machine_fixed_locals(const unsigned char *code, size_t code_bytes, size_t reached, uint32_t *bytes);
