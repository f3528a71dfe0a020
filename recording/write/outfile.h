/* A file of a recording while it is written, without stdio. Failures leave their reason in errno. */
#pragma once

#include "base/text.h"

struct outfile {
	int descriptor; /* -1 while it is not open. */
	int64_t bytes;  /* Its length. */
};

#define OUTFILE_CLOSED ((struct outfile){ .descriptor = -1 })

/* Whether an errno tells of a full disk or quota, which may pass. */
bool outfile_lacks_room(int error);

/* A new file, for the user alone. Nothing that exists is replaced or followed. */
bool outfile_create(struct outfile *file, int folder, const char *name);
/* Keeps errno. */
void outfile_close(struct outfile *file);

/* Sets disk space aside, as far as the file system can, so that writes within it outlast a full disk. */
void outfile_reserve(const struct outfile *file, int64_t bytes);
/* Frees all past that length, if it can. Keeps errno. */
void outfile_cut(const struct outfile *file, int64_t bytes);
bool outfile_write_at(const struct outfile *file, const void *bytes, size_t count, int64_t offset);
/* All or nothing: a failure leaves no torn end. */
bool outfile_append(struct outfile *file, const void *bytes, size_t count);
/* Appends the text, and empties it. */
bool outfile_flush(struct outfile *file, struct text *text);

/* Makes the text, and a newline, the file's whole content. Spaces cover what is left of a longer one, so that one write
 * leaves the file whole. The text's capacity must never shrink. */
bool outfile_overwrite(struct outfile *file, struct text *text);

/* A new file with these bytes, open or closed. A failure leaves none. */
bool outfile_begin(struct outfile *file, int folder, const char *name, const void *bytes, size_t count);
bool outfile_save(int folder, const char *name, const void *bytes, size_t count);
