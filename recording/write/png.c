#include "recording/write/png.h"

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "recording/write/outfile.h"

/* The encoder sums a row's bytes in an int. */
#define WIDTH_MAX 65536

/* stb_image_write carries on after a failed realloc. So a longjmp aborts it at the first failure, and its blocks are
 * kept in a list so that they can then be freed. */
struct block {
	LIST_ENTRY(block) link; /* The data after this is aligned for ints and pointers, which is all that stb needs. */
};

static LIST_HEAD(block_list, block) blocks;
static jmp_buf exhausted;

static void *block_resize(void *memory, size_t bytes)
{
	struct block *old = memory ? (struct block *)memory - 1 : NULL;

	if (old)
		LIST_REMOVE(old, link);

	struct block *block = realloc(old, sizeof(*block) + bytes);

	if (!block) {
		free(old);
		longjmp(exhausted, 1);
	}
	LIST_INSERT_HEAD(&blocks, block, link);
	return block + 1;
}

static void block_free(void *memory)
{
	if (!memory)
		return;

	struct block *block = (struct block *)memory - 1;

	LIST_REMOVE(block, link);
	free(block);
}

#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBIW_MALLOC(bytes) block_resize(NULL, bytes)
#define STBIW_REALLOC(memory, bytes) block_resize(memory, bytes)
#define STBIW_FREE(memory) block_free(memory)
#define STBIW_ASSERT(condition) ((void)0)
#include <stb/stb_image_write.h>

static void free_blocks(void)
{
	for (struct block *block = LIST_FIRST(&blocks), *next; block; block = next) {
		next = LIST_NEXT(block, link);
		free(block);
	}
	LIST_INIT(&blocks);
}

bool png_save(int folder, const char *name, uint32_t width, uint32_t height, const uint8_t *rgb)
{
	if (width == 0 || height == 0 || width > WIDTH_MAX || (uint64_t)width * height > PNG_PIXELS_MAX) {
		errno = EINVAL;
		return false;
	}
	if (setjmp(exhausted)) {
		free_blocks();
		errno = ENOMEM;
		return false;
	}
	/* These are the fastest settings, since an exiting game waits for the image. Filter 1 is PNG's Sub filter. */
	stbi_write_force_png_filter = 1;
	stbi_write_png_compression_level = 5;

	int bytes = 0;
	const unsigned char *png = stbi_write_png_to_mem(rgb, 0, (int)width, (int)height, 3, &bytes);
	bool saved = outfile_save(folder, name, png, bytes);
	int reason = errno;

	free_blocks();
	errno = reason;
	return saved;
}
