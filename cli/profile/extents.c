#include "cli/profile/extents.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "base/macros.h"
#include "base/sorted.h"
#include "cli/profile/allocation.h"

#define NAME_RANKS 256

static int by_start(const void *first, const void *second)
{
	const struct extent *a = first, *b = second;

	return a->start != b->start ? ORDER_OF(a->start, b->start) : ORDER_OF(a->rank, b->rank);
}

void extents_sort(struct extents *extents)
{
	memory_sort(extents->at, extents->count, sizeof(*extents->at), by_start);
}

const struct extent *extents_find(const struct extents *extents, uint64_t address)
{
	size_t after;

	SORTED_SEARCH(after, extents->count, extents->at[after].start > address);
	return after > 0 && address < extents->at[after - 1].end ? &extents->at[after - 1] : NULL;
}

/* Ranks a function's aliases, so that "free" wins over "__libc_free" and "cfree". */
static int rank_of(const GElf_Sym *symbol, const char *name)
{
	size_t underscores = strspn(name, "_"), length = strcspn(name, "@");
	bool is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;

	return -(int)((is_local * NAME_RANKS + MIN(underscores, NAME_RANKS - 1)) * NAME_RANKS +
	              MIN(length, NAME_RANKS - 1));
}

static void add_table(struct extents *extents, Elf *elf, Elf_Data *table, size_t names)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		const char *name = elf_strptr(elf, names, symbol.st_name);

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF || !name || !*name)
			continue;
		/* A function written in assembly may have no size. It gets one byte, and .eh_frame gives its extent later. */
		*MEMORY_APPEND(extents->at, extents->count) = (struct extent){
			.start = symbol.st_value,
			.end = symbol.st_value + MAX(symbol.st_size, 1),
			.symbol = name,
			.rank = rank_of(&symbol, name),
		};
	}
}

void extents_add_symbols(struct extents *extents, Elf *elf, uint32_t table_type)
{
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) && header.sh_type == table_type)
			add_table(extents, elf, elf_getdata(section, NULL), header.sh_link);
	}
}

static bool find_segment(Elf *elf, uint32_t type, uint32_t flags, const uint64_t *address, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(elf, i, segment); i++)
		if (segment->p_type == type && (segment->p_flags & flags) == flags &&
		    (!address || *address - segment->p_vaddr < segment->p_filesz))
			return true;
	return false;
}

size_t extents_read(Elf *elf, uint32_t flags, uint64_t address, void *into, size_t most)
{
	size_t file_bytes = 0;
	const char *file = elf_rawfile(elf, &file_bytes);
	GElf_Phdr segment;

	if (!file || !find_segment(elf, PT_LOAD, flags, &address, &segment) || segment.p_offset > file_bytes)
		return 0;

	uint64_t skipped = address - segment.p_vaddr, present = MIN(segment.p_filesz, file_bytes - segment.p_offset);

	if (skipped >= present)
		return 0;
	memcpy(into, file + segment.p_offset + skipped, MIN(present - skipped, most));
	return MIN(present - skipped, most);
}

static bool read_at(Elf *elf, uint64_t address, void *into, size_t bytes)
{
	return extents_read(elf, 0, address, into, bytes) == bytes;
}

/* libdw gives the extent of a CFI row, not of its function, so this searches .eh_frame_hdr. It accepts only the form
 * that linkers write: a version, three encodings, a pointer, a count, then pairs of offsets from its start. */
bool extents_find_unnamed(Elf *elf, uint64_t address, struct extent *found)
{
	enum {
		ENCODINGS_AT = 2,
		COUNT_AT = 8,
		TABLE_AT = 12,
		FDE_RANGE_AT = 12
	};
	static const uint8_t usual_encodings[] = { DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	uint8_t encodings[sizeof(usual_encodings)];
	uint32_t count, length;
	struct {
		int32_t start, fde;
	} entry, best = { 0 };
	GElf_Phdr segment;

	if (!elf || !find_segment(elf, PT_GNU_EH_FRAME, 0, NULL, &segment))
		return false;

	uint64_t base = segment.p_vaddr;

	if (!read_at(elf, base + ENCODINGS_AT, encodings, sizeof(encodings)) ||
	    memcmp(encodings, usual_encodings, sizeof(encodings)) != 0 ||
	    !read_at(elf, base + COUNT_AT, &count, sizeof(count)))
		return false;
	for (uint64_t low = 0, high = count; low < high;) {
		uint64_t middle = (low + high) / 2;

		if (!read_at(elf, base + TABLE_AT + middle * sizeof(entry), &entry, sizeof(entry)))
			return false;
		if (base + entry.start <= address) {
			best = entry;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	if (!best.fde || !read_at(elf, base + best.fde + FDE_RANGE_AT, &length, sizeof(length)) ||
	    address - (base + best.start) >= length)
		return false;
	*found = (struct extent){ .start = base + best.start, .end = base + best.start + length };
	return true;
}
