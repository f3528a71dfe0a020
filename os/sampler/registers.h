/* The registers of this architecture, in the order of their DWARF numbers, as perf events and signals name them. */
#pragma once

/* clang-format off */
#if defined(__x86_64__)
#define SAMPLER_KNOWS_ARCHITECTURE 1
#define REGISTER_SP 7
#define REGISTER_PC 16
#define FOR_EACH_REGISTER(X) \
	X(AX, RAX) X(DX, RDX) X(CX, RCX) X(BX, RBX) X(SI, RSI) X(DI, RDI) X(BP, RBP) X(SP, RSP) X(R8, R8) X(R9, R9) \
	X(R10, R10) X(R11, R11) X(R12, R12) X(R13, R13) X(R14, R14) X(R15, R15) X(IP, RIP)
#elif defined(__i386__)
#define SAMPLER_KNOWS_ARCHITECTURE 1
#define REGISTER_SP 4
#define REGISTER_PC 8
#define FOR_EACH_REGISTER(X) \
	X(AX, EAX) X(CX, ECX) X(DX, EDX) X(BX, EBX) X(SP, ESP) X(BP, EBP) X(SI, ESI) X(DI, EDI) X(IP, EIP)
#else
#define SAMPLER_KNOWS_ARCHITECTURE 0
#define REGISTER_SP 0
#define REGISTER_PC 0
#define FOR_EACH_REGISTER(X)
#endif
/* clang-format on */

#define REGISTER_COUNT (REGISTER_PC + 1)
#define ALL_REGISTERS ((UINT32_C(1) << REGISTER_COUNT) - 1)
