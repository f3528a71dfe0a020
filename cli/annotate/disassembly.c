#include "cli/annotate/disassembly.h"

#include <capstone.h>
#include <gelf.h>

#include "cli/profile/allocation.h"
#include "cli/profile/extents.h"

#define INSTRUCTION_BYTES_MAX 15

struct disassembly {
	Elf *elf;
	csh capstone;
	cs_insn *decoded;
	bool is_64_bit;
};

struct disassembly *disassembly_create(Elf *elf, bool att_syntax)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header) || (header.e_machine != EM_X86_64 && header.e_machine != EM_386))
		return NULL;

	struct disassembly *disassembly = memory_alloc(1, sizeof(*disassembly));

	disassembly->elf = elf;
	disassembly->is_64_bit = header.e_machine == EM_X86_64;
	if (cs_open(CS_ARCH_X86, disassembly->is_64_bit ? CS_MODE_64 : CS_MODE_32, &disassembly->capstone) == CS_ERR_OK) {
		cs_option(disassembly->capstone, CS_OPT_DETAIL, CS_OPT_ON);
		cs_option(disassembly->capstone, CS_OPT_SYNTAX, att_syntax ? CS_OPT_SYNTAX_ATT : CS_OPT_SYNTAX_INTEL);
		disassembly->decoded = cs_malloc(disassembly->capstone);
	}
	if (disassembly->decoded)
		return disassembly;
	disassembly_destroy(disassembly);
	return NULL;
}

void disassembly_destroy(struct disassembly *disassembly)
{
	if (!disassembly)
		return;
	if (disassembly->decoded)
		cs_free(disassembly->decoded, 1);
	cs_close(&disassembly->capstone);
	free(disassembly);
}

bool disassembly_is_64_bit(const struct disassembly *disassembly)
{
	return disassembly->is_64_bit;
}

/* Capstone lacks many AVX-512 instructions. Their length is worked out from the VEX or EVEX encoding, so that the next
 * instruction decodes rightly: prefix, opcode, ModRM, and an optional SIB, displacement and immediate. */
static size_t unknown_length(const uint8_t code[INSTRUCTION_BYTES_MAX])
{
	size_t prefix = code[0] == 0x62 ? 4 : code[0] == 0xC4 ? 3 : code[0] == 0xC5 ? 2 : 0;

	if (prefix == 0)
		return 1;

	unsigned map = prefix == 2 ? 1 : code[1] & 7, opcode = code[prefix];
	unsigned mod = code[prefix + 1] >> 6, base = code[prefix + 1] & 7;
	size_t length = prefix + 2;

	if (mod != 3 && base == 4)
		base = code[length++] & 7;
	if (mod == 1)
		length += 1;
	else if (mod == 2 || (mod == 0 && base == 5))
		length += 4;
	return length + (map == 3 || (map == 1 && ((opcode & 0xFC) == 0x70 || (opcode >= 0xC2 && opcode <= 0xC6))));
}

static bool is_in_section(Elf *elf, const char *name_start, uint64_t address)
{
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name && text_starts_with(name, name_start) && address - header.sh_addr < header.sh_size)
			return true;
	}
	return false;
}

static uint64_t got_address(Elf *elf)
{
	GElf_Shdr header;
	GElf_Dyn entry;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
		for (int i = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
			if (entry.d_tag == DT_PLTGOT)
				return entry.d_un.d_ptr;
	return 0;
}

static uint64_t slot_of(const struct disassembly *disassembly, const struct instruction *instruction,
                        const x86_op_mem *memory)
{
	if (memory->index != X86_REG_INVALID)
		return 0;
	if (memory->base == X86_REG_RIP)
		return instruction->address + instruction->bytes + memory->disp;
	if (memory->base == X86_REG_INVALID)
		return (uint32_t)memory->disp;
	/* On i386 the caller of a PLT entry points ebx at the GOT. */
	if (memory->base == X86_REG_EBX && is_in_section(disassembly->elf, ".plt", instruction->address))
		return (uint32_t)(got_address(disassembly->elf) + memory->disp);
	return 0;
}

static void find_flow(const struct disassembly *disassembly, struct instruction *instruction)
{
	const cs_insn *decoded = disassembly->decoded;
	const cs_x86_op *operand = decoded->detail->x86.operands;

	if (cs_insn_group(disassembly->capstone, decoded, CS_GRP_CALL))
		instruction->flow = FLOW_CALL;
	else if (cs_insn_group(disassembly->capstone, decoded, CS_GRP_JUMP) ||
	         cs_insn_group(disassembly->capstone, decoded, CS_GRP_BRANCH_RELATIVE))
		instruction->flow = FLOW_JUMP;
	if (instruction->flow == FLOW_NEXT || decoded->detail->x86.op_count != 1)
		return;
	if (operand->type == X86_OP_IMM)
		instruction->target = operand->imm;
	else if (operand->type == X86_OP_MEM)
		instruction->slot = slot_of(disassembly, instruction, &operand->mem);
}

bool disassembly_read(struct disassembly *disassembly, uint64_t address, struct instruction *instruction)
{
	uint8_t code[INSTRUCTION_BYTES_MAX] = { 0 };
	const uint8_t *cursor = code;
	size_t present = extents_read(disassembly->elf, PF_X, address, code, sizeof(code));
	const cs_insn *decoded = disassembly->decoded;

	if (present == 0)
		return false;
	*instruction = (struct instruction){ .address = address };

	struct text text = TEXT_ON(instruction->text);

	instruction->is_decoded = cs_disasm_iter(disassembly->capstone, &cursor, &present, &address, disassembly->decoded);
	if (instruction->is_decoded) {
		instruction->bytes = decoded->size;
		text_format(&text, "%s%s%s", decoded->mnemonic, decoded->op_str[0] ? " " : "", decoded->op_str);
		find_flow(disassembly, instruction);
	} else {
		instruction->bytes = unknown_length(code);
		text_add(&text, "(unknown)");
		for (size_t i = 0; i < instruction->bytes; i++)
			text_format(&text, " %02x", code[i]);
	}
	return true;
}

static bool read_relocation(Elf_Data *data, GElf_Word type, int index, GElf_Rel *relocation)
{
	GElf_Rela with_addend;

	if (type == SHT_REL)
		return gelf_getrel(data, index, relocation) != NULL;
	if (!gelf_getrela(data, index, &with_addend))
		return false;
	*relocation = (GElf_Rel){ .r_offset = with_addend.r_offset, .r_info = with_addend.r_info };
	return true;
}

static const char *symbol_of(Elf *elf, Elf_Scn *table, const GElf_Rel *relocation)
{
	/* These two types have the same numbers on i386. Other relocations fill variables, which may have changed. */
	bool is_got =
		GELF_R_TYPE(relocation->r_info) == R_X86_64_GLOB_DAT || GELF_R_TYPE(relocation->r_info) == R_X86_64_JUMP_SLOT;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!is_got || !gelf_getshdr(table, &header) ||
	    !gelf_getsym(elf_getdata(table, NULL), GELF_R_SYM(relocation->r_info), &symbol) || symbol.st_name == 0)
		return NULL;
	return elf_strptr(elf, header.sh_link, symbol.st_name);
}

static const char *symbol_in_slot(Elf *elf, uint64_t slot)
{
	GElf_Shdr header;
	GElf_Rel relocation;

	if (!is_in_section(elf, ".got", slot))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		if (header.sh_type != SHT_REL && header.sh_type != SHT_RELA)
			continue;

		Elf_Data *data = elf_getdata(section, NULL);

		for (int i = 0; read_relocation(data, header.sh_type, i, &relocation); i++)
			if (relocation.r_offset == slot)
				return symbol_of(elf, elf_getscn(elf, header.sh_link), &relocation);
	}
	return NULL;
}

const char *disassembly_import(struct disassembly *disassembly, const struct instruction *instruction)
{
	struct instruction jump = *instruction;

	if (instruction->target && is_in_section(disassembly->elf, ".plt", instruction->target)) {
		if (!disassembly_read(disassembly, instruction->target, &jump))
			return NULL;
		/* An entry may begin with endbr. */
		if (jump.flow != FLOW_JUMP && !disassembly_read(disassembly, jump.address + jump.bytes, &jump))
			return NULL;
	}
	return jump.slot ? symbol_in_slot(disassembly->elf, jump.slot) : NULL;
}
