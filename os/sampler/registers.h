/* This architecture's registers by their DWARF numbers. FOR_EACH_REGISTER gives perf's names for them in that order.
 * KEPT_REGISTERS lists the callee-saved registers. */
#pragma once

/* clang-format off */
#if defined(__x86_64__)
#define SAMPLER_KNOWS_ARCHITECTURE 1
#define REGISTER_FP 6
#define REGISTER_SP 7
#define REGISTER_PC 16
#define KEPT_REGISTERS 3, 6, 12, 13, 14, 15
#define FOR_EACH_REGISTER(X) \
	X(AX) X(DX) X(CX) X(BX) X(SI) X(DI) X(BP) X(SP) X(R8) X(R9) \
	X(R10) X(R11) X(R12) X(R13) X(R14) X(R15) X(IP)
#elif defined(__i386__)
#define SAMPLER_KNOWS_ARCHITECTURE 1
#define REGISTER_SP 4
#define REGISTER_FP 5
#define REGISTER_PC 8
#define KEPT_REGISTERS 3, 5, 6, 7
#define FOR_EACH_REGISTER(X) \
	X(AX) X(CX) X(DX) X(BX) X(SP) X(BP) X(SI) X(DI) X(IP)
#else
#define SAMPLER_KNOWS_ARCHITECTURE 0
#define REGISTER_FP 0
#define REGISTER_SP 1
#define REGISTER_PC 2
#define KEPT_REGISTERS 0
#define FOR_EACH_REGISTER(X)
#endif
/* clang-format on */

#define REGISTER_COUNT (REGISTER_PC + 1)
#define ALL_REGISTERS ((UINT32_C(1) << REGISTER_COUNT) - 1)
