#include "os/unwind/elf_symbols.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/demangle.h"
#include "base/sorted.h"

#define SYMBOLS_MAX (1u << 23)
#define SECTIONS_MAX 1024
#define ALIASES_MAX 16
#define SYMBOL_BYTES 1024

struct symbol {
	uint32_t start, bytes, name;
};

struct elf_symbols {
	const struct image *image;
	int debug_file;
	elf_section table, names;
	struct symbol *sorted;
	size_t count;
};

static bool copy(void *to, const struct elf_symbols *symbols, uint64_t offset, size_t bytes)
{
	const struct image *image = symbols->image;

	/* The vDSO has no file, but is mapped whole. */
	if (strcmp(image->module.path, "[vdso]") == 0)
		return maps_read(to, image->header + offset, bytes);
	return file_copy(to, symbols->debug_file >= 0 ? symbols->debug_file : image->file, offset, bytes);
}

static bool find_table(struct elf_symbols *symbols, uint32_t type)
{
	elf_header elf;
	elf_section *table = &symbols->table;

	if (!copy(&elf, symbols, 0, sizeof(elf)) || elf.e_shentsize != sizeof(*table))
		return false;
	for (size_t i = 0; i < MIN(elf.e_shnum, SECTIONS_MAX); i++)
		if (copy(table, symbols, elf.e_shoff + i * sizeof(*table), sizeof(*table)) && table->sh_type == type)
			return copy(&symbols->names, symbols, elf.e_shoff + table->sh_link * sizeof(*table), sizeof(*table));
	return false;
}

static bool find_debug_table(struct elf_symbols *symbols)
{
	const struct code_module *module = &symbols->image->module;
	char path[128];
	struct text text = TEXT_ON(path);

	if (!module->build_id_bytes || module->path[0] != '/')
		return false;
	text_format(&text, "/usr/lib/debug/.build-id/%02x/", module->build_id[0]);
	for (size_t i = 1; i < module->build_id_bytes; i++)
		text_format(&text, "%02x", module->build_id[i]);
	text_add(&text, ".debug");
	symbols->debug_file = open64(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (symbols->debug_file < 0)
		return false;
	if (find_table(symbols, SHT_SYMTAB))
		return true;
	close(symbols->debug_file);
	symbols->debug_file = -1;
	return false;
}

/* A radix sort, since there may be millions of symbols and samples pile up meanwhile. */
static void sort_by_start(struct symbol *symbols, struct symbol *spare, size_t count)
{
	for (unsigned shift = 0; shift < 32; shift += 8) {
		struct symbol *from = shift % 16 ? spare : symbols, *to = shift % 16 ? symbols : spare;
		size_t places[257] = { 0 };

		for (size_t i = 0; i < count; i++)
			places[(from[i].start >> shift & 0xFF) + 1]++;
		for (size_t i = 1; i < COUNT_OF(places); i++)
			places[i] += places[i - 1];
		for (size_t i = 0; i < count; i++)
			to[places[from[i].start >> shift & 0xFF]++] = from[i];
	}
}

static bool read_functions(struct elf_symbols *symbols)
{
	elf_symbol batch[1024];
	size_t total = symbols->table.sh_size / sizeof(*batch);

	if (!total || total > SYMBOLS_MAX || !(symbols->sorted = calloc(total, sizeof(struct symbol))))
		return false;
	for (size_t done = 0; done < total; done += COUNT_OF(batch)) {
		size_t count = MIN(total - done, COUNT_OF(batch));

		if (!copy(batch, symbols, symbols->table.sh_offset + done * sizeof(*batch), count * sizeof(*batch)))
			return false;
		for (const elf_symbol *symbol = batch; symbol < batch + count; symbol++)
			if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
			    symbol->st_value == (uint32_t)symbol->st_value)
				symbols->sorted[symbols->count++] =
					(struct symbol){ symbol->st_value, symbol->st_size, symbol->st_name };
	}

	struct symbol *spare = symbols->count ? calloc(symbols->count, sizeof(*spare)) : NULL;

	if (!spare)
		return false;
	sort_by_start(symbols->sorted, spare, symbols->count);
	free(spare);
	return true;
}

struct elf_symbols *elf_symbols_load(const struct image *image)
{
	struct elf_symbols *symbols = malloc(sizeof(*symbols));

	if (!symbols)
		return NULL;
	*symbols = (struct elf_symbols){ .image = image, .debug_file = -1 };
	if ((find_table(symbols, SHT_SYMTAB) || find_debug_table(symbols) || find_table(symbols, SHT_DYNSYM)) &&
	    read_functions(symbols))
		return symbols;
	elf_symbols_free(symbols);
	return NULL;
}

void elf_symbols_free(struct elf_symbols *symbols)
{
	if (!symbols)
		return;
	if (symbols->debug_file >= 0)
		close(symbols->debug_file);
	free(symbols->sorted);
	free(symbols);
}

static bool read_name(const struct elf_symbols *symbols, const struct symbol *symbol, char name[SYMBOL_BYTES])
{
	if (symbol->name >= symbols->names.sh_size)
		return false;

	size_t bytes = MIN(symbols->names.sh_size - symbol->name, SYMBOL_BYTES - 1);

	name[bytes] = '\0';
	return copy(name, symbols, symbols->names.sh_offset + symbol->name, bytes) && name[0];
}

/* Ranks a function's aliases, lowest first: "read" is better known than "__read" or "__libc_read". */
static size_t obscurity(const char *name)
{
	return strspn(name, "_") * SYMBOL_BYTES + strcspn(name, "@");
}

static size_t count_up_to(const struct elf_symbols *symbols, uintptr_t address)
{
	size_t after;

	SORTED_SEARCH(after, symbols ? symbols->count : 0, symbols->sorted[after].start > address);
	return after;
}

uintptr_t elf_symbols_start(const struct elf_symbols *symbols, uintptr_t address, uintptr_t guess)
{
	size_t after = count_up_to(symbols, address);

	for (size_t back = 1; back <= MIN(after, ALIASES_MAX); back++) {
		const struct symbol *symbol = &symbols->sorted[after - back];

		if (address - symbol->start < symbol->bytes)
			return symbol->start;
	}
	return guess;
}

bool elf_symbols_name(const struct elf_symbols *symbols, uintptr_t start, struct text *name)
{
	char best[SYMBOL_BYTES] = "", alias[SYMBOL_BYTES];
	size_t after = count_up_to(symbols, start);

	for (size_t back = 1; back <= MIN(after, ALIASES_MAX) && symbols->sorted[after - back].start == start; back++)
		if (read_name(symbols, &symbols->sorted[after - back], alias) &&
		    (!best[0] || obscurity(alias) < obscurity(best)))
			memcpy(best, alias, strlen(alias) + 1);
	if (best[0])
		demangle_add(name, best);
	return best[0];
}
