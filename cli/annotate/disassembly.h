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
	uint64_t target; /* The target of a direct jump or call. */
	uint64_t slot;   /* The fixed address, if any, from which an indirect jump or call reads its target. */
	char text[120];
};

struct disassembly;

/* `elf` must outlive the result. Returns NULL if it holds no x86 code, or if Capstone cannot start. */
struct disassembly *disassembly_create(Elf *elf, bool att_syntax);
/* Accepts NULL. */
void disassembly_destroy(struct disassembly *disassembly);

bool disassembly_is_64_bit(const struct disassembly *disassembly);
/* Returns false if the file has no code at the address. Undecodable bytes still make an instruction. */
bool disassembly_read(struct disassembly *disassembly, uint64_t address, struct instruction *instruction);
/* Returns the symbol that a jump or call reaches through the PLT or GOT, or NULL. It is mangled and untrusted. */
const char *disassembly_import(struct disassembly *disassembly, const struct instruction *instruction);
