#include "os/unwind/cfi.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/sorted.h"
#include "base/sparse.h"
#include "os/sampler/snapshot.h"
#include "os/unwind/machine.h"

#define ENTRY_BYTES_MAX (1u << 20)
#define PIECE_BYTES 4096
#define HEADERS_BYTES PIECE_BYTES

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
	X(elf_version) X(elf_memory) X(elf_end) X(dwarf_getcfi_elf) X(dwarf_cfi_end) X(dwarf_cfi_addrframe) \
	X(dwarf_frame_info) X(dwarf_frame_cfa) X(dwarf_frame_register)
/* clang-format on */

static struct {
#define DECLARE(name) __typeof__(name) *(name);
	LIBDW_FUNCTIONS(DECLARE)
#undef DECLARE
	bool loaded;
} libdw;

/* The header of .eh_frame_hdr, in the one form that linkers write. The rows' offsets are relative to this header. */
struct index {
	uint8_t version, encodings[3];
	int32_t frames; /* The offset of .eh_frame, relative to this field. */
	uint32_t count;
};

struct row {
	int32_t function, entry;
};

/* libdw is given a sparse copy of the image, with only the pieces that it is about to read. A large game has tens of
 * megabytes of call frame information, and runs little of its code. */
struct cfi {
	const struct image *image;
	unsigned char *copy;
	size_t copy_bytes;
	uintptr_t first; /* The file address that corresponds to the first byte after the copy's headers. */
	bool *fetched;   /* One flag for each piece. */
	uintptr_t index_at;
	uint32_t row_count;
	Elf *elf;
	Dwarf_CFI *frames;
};

bool cfi_load_library(void)
{
	/* Never unloaded: a driver may come to share its libelf. */
	void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	size_t missing = 0;

	if (!library)
		return false;
#define LOAD(name) missing += !(libdw.name = (__typeof__(libdw.name))dlsym(library, #name));
	LIBDW_FUNCTIONS(LOAD)
#undef LOAD
	libdw.loaded = !missing && libdw.elf_version(EV_CURRENT) != EV_NONE;
	return libdw.loaded;
}

static bool fetch_piece(struct cfi *cfi, size_t offset)
{
	uintptr_t start = cfi->first + offset, end = start + MIN(PIECE_BYTES, cfi->copy_bytes - HEADERS_BYTES - offset);

	for (size_t i = 0; i < cfi->image->headers.elf.e_phnum; i++) {
		const elf_segment *segment = &cfi->image->headers.segments[i];
		uintptr_t from = MAX(start, segment->p_vaddr), to = MIN(end, segment->p_vaddr + segment->p_filesz);

		if (segment->p_type == PT_LOAD && from < to &&
		    !image_copy(cfi->copy + HEADERS_BYTES + (from - cfi->first), cfi->image, from, to - from))
			return false;
	}
	return true;
}

static const void *fetch(struct cfi *cfi, uintptr_t address, size_t bytes)
{
	size_t offset = address - cfi->first, room = cfi->copy_bytes - HEADERS_BYTES;

	if (offset > room || bytes > room - offset)
		return NULL;
	for (size_t piece = offset / PIECE_BYTES; piece * PIECE_BYTES < offset + bytes; piece++) {
		if (!cfi->fetched[piece] && !fetch_piece(cfi, piece * PIECE_BYTES))
			return NULL;
		cfi->fetched[piece] = true;
	}
	return cfi->copy + HEADERS_BYTES + offset;
}

static bool make_copy(struct cfi *cfi, const elf_segment *segment)
{
	static const uint8_t usual[] = { DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
		                             DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	struct index index;

	cfi->index_at = segment->p_vaddr;
	if (cfi->index_at % 4 || segment->p_filesz < sizeof(index) ||
	    !image_copy(&index, cfi->image, cfi->index_at, sizeof(index)) ||
	    memcmp(index.encodings, usual, sizeof(usual)) != 0 ||
	    index.count > (segment->p_filesz - sizeof(index)) / sizeof(struct row))
		return false;

	uintptr_t frames_at = cfi->index_at + offsetof(struct index, frames) + index.frames;
	const elf_segment *holder = image_segment_at(cfi->image, frames_at);

	if (!holder)
		return false;
	cfi->row_count = index.count;
	cfi->first = MIN(cfi->index_at, frames_at) / PIECE_BYTES * PIECE_BYTES;

	size_t span = MAX(holder->p_vaddr + holder->p_filesz, cfi->index_at + segment->p_filesz) - cfi->first;

	if (span > INT32_MAX)
		return false;
	cfi->copy_bytes = HEADERS_BYTES + span;
	cfi->copy = sparse_create(cfi->copy_bytes);
	cfi->fetched = calloc(span / PIECE_BYTES + 1, sizeof(bool));
	return cfi->copy && cfi->fetched && fetch(cfi, cfi->index_at, segment->p_filesz);
}

static void show_to_libdw(struct cfi *cfi, elf_segment segment)
{
	elf_header header = cfi->image->headers.elf;

	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	header.e_phoff = sizeof(header);
	header.e_phnum = 1;
	segment.p_offset = HEADERS_BYTES + segment.p_vaddr - cfi->first;
	memcpy(cfi->copy, &header, sizeof(header));
	memcpy(cfi->copy + sizeof(header), &segment, sizeof(segment));
	cfi->elf = libdw.elf_memory((char *)cfi->copy, cfi->copy_bytes);
	cfi->frames = cfi->elf ? libdw.dwarf_getcfi_elf(cfi->elf) : NULL;
}

struct cfi *cfi_open(const struct image *image)
{
	const elf_segment *segment = NULL;

	for (size_t i = 0; i < image->headers.elf.e_phnum; i++)
		if (image->headers.segments[i].p_type == PT_GNU_EH_FRAME)
			segment = &image->headers.segments[i];

	struct cfi *cfi = segment ? calloc(1, sizeof(*cfi)) : NULL;

	if (!cfi)
		return NULL;
	cfi->image = image;
	if (!make_copy(cfi, segment)) {
		cfi_close(cfi);
		return NULL;
	}
	if (libdw.loaded)
		show_to_libdw(cfi, *segment);
	return cfi;
}

void cfi_close(struct cfi *cfi)
{
	if (!cfi)
		return;
	if (cfi->frames)
		libdw.dwarf_cfi_end(cfi->frames);
	if (cfi->elf)
		libdw.elf_end(cfi->elf);
	sparse_destroy(cfi->copy, cfi->copy_bytes);
	free(cfi->fetched);
	free(cfi);
}

/* The start of a frame description entry (FDE). Only `bytes` is meaningful for a common information entry (CIE). */
struct entry {
	uint32_t bytes, cie_offset;
	int32_t function;
	uint32_t function_bytes;
};

static bool fetch_entry(struct cfi *cfi, uintptr_t address, struct entry *entry)
{
	const void *bytes = fetch(cfi, address, sizeof(*entry));

	if (bytes)
		memcpy(entry, bytes, sizeof(*entry));
	return bytes && entry->bytes <= ENTRY_BYTES_MAX && fetch(cfi, address, sizeof(entry->bytes) + entry->bytes);
}

bool cfi_function(struct cfi *cfi, uintptr_t address, struct code_range *function)
{
	const struct row *rows = cfi ? fetch(cfi, cfi->index_at + sizeof(struct index), 0) : NULL;
	size_t after;
	struct entry entry, cie;

	SORTED_SEARCH(after, rows ? cfi->row_count : 0, cfi->index_at + rows[after].function > address);
	if (!after)
		return false;

	uintptr_t start = cfi->index_at + rows[after - 1].function;
	uintptr_t entry_at = cfi->index_at + rows[after - 1].entry;

	if (!fetch_entry(cfi, entry_at, &entry) || address - start >= entry.function_bytes ||
	    !fetch_entry(cfi, entry_at + offsetof(struct entry, cie_offset) - entry.cie_offset, &cie))
		return false;
	*function = (struct code_range){ start, entry.function_bytes };
	return true;
}

static bool set_value(struct frame_value *value, Dwarf_Word base, Dwarf_Word offset)
{
	value->base = base;
	value->offset = (int32_t)offset;
	return base < SNAPSHOT_REGISTERS;
}

static bool read_register_plus_offset(const Dwarf_Op *op, struct frame_value *value)
{
	if (op->atom == DW_OP_bregx)
		return set_value(value, op->number, op->number2);
	return op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31 && set_value(value, op->atom - DW_OP_breg0, op->number);
}

/* Matches the CFA expression of a PLT stub, which has pushed one more word from some offset in its 16 bytes on. */
static bool is_plt_expression(const Dwarf_Op *ops, size_t count)
{
	return count == 9 && ops[1].atom == DW_OP_breg0 + REGISTER_PC && ops[2].atom == DW_OP_lit15 &&
	       ops[3].atom == DW_OP_and && ops[5].atom == DW_OP_ge && ops[7].atom == DW_OP_shl && ops[8].atom == DW_OP_plus;
}

static bool read_cfa(Dwarf_Frame *frame, uintptr_t address, struct frame_value *cfa)
{
	Dwarf_Op *ops;
	size_t count;

	if (libdw.dwarf_frame_cfa(frame, &ops, &count) != 0 || !count || !read_register_plus_offset(ops, cfa))
		return false;
	if (is_plt_expression(ops, count)) {
		cfa->offset += (int)(address & 15) >= ops[4].atom - DW_OP_lit0 ? WORD_BYTES : 0;
		return true;
	}
	/* Signal trampolines and functions that realign the stack load the CFA from memory. */
	cfa->is_stored = count == 2 && ops[1].atom == DW_OP_deref;
	return count == 1 || cfa->is_stored;
}

static bool read_save(const Dwarf_Op *ops, size_t count, struct frame_value *save)
{
	const Dwarf_Op *last = &ops[count - 1];

	save->is_stored = last->atom != DW_OP_regx;
	if (!save->is_stored)
		return count == 1 && set_value(save, last->number, 0);
	if (count > 2 || (count == 2 && ops[0].atom != DW_OP_call_frame_cfa))
		return false;
	if (last->atom != DW_OP_call_frame_cfa && last->atom != DW_OP_plus_uconst)
		return read_register_plus_offset(last, save);
	save->base = BASE_CFA;
	save->offset = count == 2 ? (int32_t)last->number : 0;
	return true;
}

static enum frame_kind read_rule(Dwarf_Frame *frame, uintptr_t address, struct frame_rule *rule)
{
	static const uint8_t wanted[] = { REGISTER_PC, KEPT_REGISTERS, REGISTER_SP };
	bool is_signal;

	if (libdw.dwarf_frame_info(frame, NULL, NULL, &is_signal) != REGISTER_PC)
		return FRAME_UNREADABLE;
	/* After a call, the caller's stack pointer is the CFA. */
	for (size_t i = 0; i < COUNT_OF(wanted) - !is_signal; i++) {
		Dwarf_Op room[3], *ops;
		size_t count;

		if (libdw.dwarf_frame_register(frame, wanted[i], room, &ops, &count) != 0)
			return FRAME_UNREADABLE;
		if (!count && wanted[i] == REGISTER_PC)
			return FRAME_OUTERMOST;
		/* A register with no rule is unchanged, although libdw calls an untouched rbx undefined. */
		if (!count || (wanted[i] == REGISTER_SP && ops[count - 1].atom == DW_OP_stack_value))
			continue;
		rule->saves[rule->save_count].restores = wanted[i];
		if (!read_save(ops, count, &rule->saves[rule->save_count++]))
			return FRAME_UNREADABLE;
	}
	if (!read_cfa(frame, address, &rule->cfa))
		return FRAME_UNREADABLE;
	return is_signal ? FRAME_SIGNAL : FRAME_CALLED;
}

struct frame_rule cfi_rule(struct cfi *cfi, uintptr_t address)
{
	struct frame_rule rule = { .kind = FRAME_UNDESCRIBED };
	struct code_range function;
	Dwarf_Frame *frame;

	if (!cfi_function(cfi, address, &function))
		return rule;
	rule.kind = FRAME_UNREADABLE;
	if (cfi->frames && libdw.dwarf_cfi_addrframe(cfi->frames, address, &frame) == 0) {
		rule.kind = read_rule(frame, address, &rule);
		free(frame);
	}
	return rule;
}
