#include "os/unwind/machine.h"

#include <string.h>

#define CALL_DIRECT 0xE8
#define CALL_INDIRECT 0xFF

/* Returns the length of a one-byte opcode plus the operand that these ModRM and SIB bytes describe. */
static size_t instruction_bytes(unsigned modrm, unsigned sib)
{
	static const size_t displacements[] = { 0, 1, 4 };
	unsigned mode = modrm >> 6, base = modrm & 7;
	bool has_sib = base == 4;

	if (mode == 3)
		return 2;
	return 2 + has_sib + (mode == 0 && (has_sib ? sib & 7 : base) == 5 ? 4 : displacements[mode]);
}

bool machine_ends_in_call(const unsigned char code[CALL_BYTES_MAX])
{
	if (code[CALL_BYTES_MAX - 5] == CALL_DIRECT)
		return true;
	for (size_t at = 0; at + 2 <= CALL_BYTES_MAX; at++)
		if (code[at] == CALL_INDIRECT && (code[at + 1] >> 3 & 7) == 2 &&
		    at + instruction_bytes(code[at + 1], at + 2 < CALL_BYTES_MAX ? code[at + 2] : 0) == CALL_BYTES_MAX)
			return true;
	return false;
}

/* In what follows, `code` is the opcode of an instruction on 64-bit operands. */
static bool sets_frame_pointer(const unsigned char *code)
{
	return (code[0] == 0x89 && code[1] == 0xE5) || (code[0] == 0x8B && code[1] == 0xEC);
}

/* Matches an `and` of the stack pointer, or a `sub` or `mov` from a register to it, except the epilogue's `mov`. */
static bool moves_sp_freely(const unsigned char *code)
{
	bool register_to_sp = (code[1] & 0xC7) == 0xC4, is_epilogue = code[-1] == 0x48 && code[1] == 0xEC;

	return (code[0] == 0x29 && register_to_sp) || (code[0] == 0x89 && register_to_sp && !is_epilogue) ||
	       ((code[0] == 0x81 || code[0] == 0x83) && code[1] == 0xE4);
}

static uint32_t bytes_reserved(const unsigned char *code, size_t available)
{
	uint32_t bytes = 0;

	if (code[0] == 0x83 && code[1] == 0xEC)
		return code[2];
	/* Adding -128 is shorter than subtracting 128. */
	if (code[0] == 0x83 && code[1] == 0xC4 && code[2] == 0x80)
		return 128;
	if (code[0] == 0x81 && code[1] == 0xEC && available >= 2 + sizeof(bytes))
		memcpy(&bytes, code + 2, sizeof(bytes));
	return bytes;
}

/* Every byte is tried as an instruction's start. A false match can reject a function, but no instruction is missed. */
bool machine_fixed_locals(const unsigned char *code, size_t code_bytes, size_t reached, uint32_t *bytes)
{
	bool has_frame = false;

	*bytes = 0;
	for (size_t at = 1; at + 2 < code_bytes; at++) {
		/* Looks for a 64-bit REX prefix whose second operand is among the first eight registers. 32-bit code has no
		 * such prefix, and its frames vary because it pushes arguments. */
		if (WORD_BYTES != 8 || (code[at - 1] & ~4u) != 0x48)
			continue;

		uint32_t reserved = bytes_reserved(code + at, code_bytes - at);

		has_frame |= at < reached && sets_frame_pointer(code + at);
		/* Reserving one more word is allowed: it only pads the arguments of some call. */
		if (moves_sp_freely(code + at) || (*bytes && reserved > WORD_BYTES))
			return false;
		if (has_frame && at < reached && !*bytes)
			*bytes = reserved;
	}
	return has_frame;
}
