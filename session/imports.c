#include "session/imports.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"

#if UINTPTR_MAX == UINT32_MAX
#define SYMBOL_INDEX ELF32_R_SYM
#else
#define SYMBOL_INDEX ELF64_R_SYM
#endif

/* The linker's name. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern __attribute__((visibility("hidden"))) char __ehdr_start[];

/* Prefixes of the functions that a preloaded library may still replace, after any underscores. Memory passes between
 * Culprit and the C library, which uses the process's allocator. Garbage collectors and sanitizers must see threads and
 * signal handlers. Culprit's times are compared with the driver's. */
static const char *const shared_with_game[] = {
	"malloc",   "calloc",   "realloc",   "free",   "aligned_alloc", "posix_memalign",
	"memalign", "pthread_", "sigaction", "clock_", "exit",          "cxa_",
};

static bool is_shared_with_game(const char *name)
{
	/* With a 64-bit time_t, a 32-bit build imports names such as __clock_gettime64. */
	name += strspn(name, "_");
	for (size_t i = 0; i < COUNT_OF(shared_with_game); i++)
		if (strncmp(name, shared_with_game[i], strlen(shared_with_game[i])) == 0)
			return true;
	return false;
}

/* Returns 0 if the dynamic section has no such entry. */
static uintptr_t dynamic_value(long tag)
{
	const ElfW(Dyn) *entry = _DYNAMIC;

	while (entry->d_tag != DT_NULL && entry->d_tag != tag)
		entry++;
	return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The dynamic linker has added the library's base address to some entries, and not to others. */
static const void *dynamic_table(long tag)
{
	uintptr_t value = dynamic_value(tag), base = (uintptr_t)__ehdr_start;

	return value ? __ehdr_start + (value >= base ? value - base : value) : NULL;
}

/* Returns the version that the layer was linked against, such as "GLIBC_2.28", or NULL if the symbol has none. */
static const char *version_of(size_t symbol)
{
	const ElfW(Versym) *indices = dynamic_table(DT_VERSYM);
	const char *file_at = dynamic_table(DT_VERNEED), *names = dynamic_table(DT_STRTAB);

	for (size_t files = dynamic_value(DT_VERNEEDNUM); files > 0; files--) {
		const ElfW(Verneed) *file = (const void *)file_at;
		const char *version_at = file_at + file->vn_aux;

		for (size_t versions = file->vn_cnt; versions > 0; versions--) {
			const ElfW(Vernaux) *version = (const void *)version_at;

			if (version->vna_other == indices[symbol])
				return names + version->vna_name;
			version_at += version->vna_next;
		}
		file_at += file->vn_next;
	}
	return NULL;
}

/* Rel and Rela entries begin alike. The target of an imported function's relocation holds just its address. */
static void bind_table(void *libc, long table_tag, long bytes_tag, size_t entry_bytes)
{
	const ElfW(Sym) *symbols = dynamic_table(DT_SYMTAB);
	const char *table = dynamic_table(table_tag), *names = dynamic_table(DT_STRTAB);

	for (size_t at = 0, bytes = dynamic_value(bytes_tag); at < bytes; at += entry_bytes) {
		const ElfW(Rel) *relocation = (const void *)(table + at);
		size_t index = SYMBOL_INDEX(relocation->r_info);
		const char *name = names + symbols[index].st_name;

		if (ELF32_ST_TYPE(symbols[index].st_info) != STT_FUNC || is_shared_with_game(name))
			continue;

		const char *version = version_of(index);
		void *function = version ? dlvsym(libc, name, version) : NULL;

		if (function)
			__atomic_store_n((void **)(__ehdr_start + relocation->r_offset), function, __ATOMIC_RELAXED);
	}
}

/* Sets the access to the pages that the dynamic linker made read-only after relocating them. */
static bool protect_relocated(int access)
{
	const ElfW(Ehdr) *header = (const void *)__ehdr_start;
	const ElfW(Phdr) *segments = (const void *)(__ehdr_start + header->e_phoff);
	uintptr_t page_mask = -(uintptr_t)getpagesize();

	for (size_t i = 0; i < header->e_phnum; i++) {
		uintptr_t start = segments[i].p_vaddr & page_mask,
				  end = (segments[i].p_vaddr + segments[i].p_memsz) & page_mask;

		if (segments[i].p_type == PT_GNU_RELRO && mprotect(__ehdr_start + start, end - start, access) != 0)
			return false;
	}
	return true;
}

bool imports_bind_to_libc(void)
{
	void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);

	if (!libc || !protect_relocated(PROT_READ | PROT_WRITE))
		return false;
	bind_table(libc, DT_REL, DT_RELSZ, sizeof(ElfW(Rel)));
	bind_table(libc, DT_RELA, DT_RELASZ, sizeof(ElfW(Rela)));
	bind_table(libc, DT_JMPREL, DT_PLTRELSZ,
	           dynamic_value(DT_PLTREL) == DT_REL ? sizeof(ElfW(Rel)) : sizeof(ElfW(Rela)));
	protect_relocated(PROT_READ);
	/* The look-ups of libm's functions failed. Clear the error, so that the game does not see it. */
	dlerror();
	return true;
}
