/* An ELF file as it is loaded here. It is only ever copied from, by system calls, so neither memory that has been
 * unmapped nor a file that has been cut short can raise a signal. */
#pragma once

#include <link.h>

#include "core/input/sample.h"
#include "os/maps.h"

#define IMAGE_SEGMENTS_MAX 32

/* In the size of this process. */
typedef ElfW(Ehdr) elf_header;
typedef ElfW(Phdr) elf_segment;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Sym) elf_symbol;
typedef ElfW(Nhdr) elf_note;

struct image {
	struct code_module module; /* Its path is the mapping's. */
	uintptr_t header;
	uintptr_t bias; /* Added to an address in the file, gives that in memory. */
	int file;       /* -1 if no file on disk is the one that was loaded. */
	uintptr_t build_id_at;
	struct {
		elf_header elf;
		elf_segment segments[IMAGE_SEGMENTS_MAX];
	} headers;
};

/* Returns false unless all of the bytes were read. */
bool file_copy(void *to, int file, uint64_t offset, size_t bytes);

/* False if what is mapped is not ELF. The mapping's path must outlive the image. */
bool image_open(struct image *image, const struct mapping *mapping);
void image_close(struct image *image);
/* Whether it is still what is loaded there. */
bool image_check(const struct image *image);

/* Addresses are as in the file. NULL if the address is in no loaded segment. */
const elf_segment *image_segment_at(const struct image *image, uintptr_t address);
bool image_copy(void *to, const struct image *image, uintptr_t address, size_t bytes);
