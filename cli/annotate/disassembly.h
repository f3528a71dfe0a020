/* A module's x86 machine code as text, with where each jump and call leads. */
#pragma once

#include <libelf.h>

#include "base/text.h"

enum flow {
	FLOW_NEXT,
	FLOW_JUMP,
	FLOW_CALL,
};

/* Addresses are as in the ELF file, and 0 where there is none. */
struct instruction {
	uint64_t address;
	uint32_t bytes;
	bool is_decoded;
	enum flow flow;
	uint64_t target; /* Of a direct jump or call. */
	uint64_t slot;   /* Where an indirect one reads its target, if that is a fixed place. */
	char text[120];
};

struct disassembly;

/* The file stays the caller's, and must outlive the result. NULL if it holds no x86 code, or memory ran out. */
struct disassembly *disassembly_create(Elf *elf, bool att_syntax);
/* Accepts NULL. */
void disassembly_destroy(struct disassembly *disassembly);

bool disassembly_is_64_bit(const struct disassembly *disassembly);
/* False if the file has no code at the address. Bytes that cannot be decoded still make an instruction. */
bool disassembly_read(struct disassembly *disassembly, uint64_t address, struct instruction *instruction);
/* The symbol that a jump or call reaches through the PLT or the GOT, mangled and untrusted; else NULL. */
const char *disassembly_import(struct disassembly *disassembly, const struct instruction *instruction);
