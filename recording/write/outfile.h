/* Writes a file of a recording, without stdio. Failures leave their reason in errno. */
#pragma once

#include "base/text.h"

struct outfile {
	int descriptor; /* -1 while it is not open. */
	int64_t bytes;  /* The file's length. */
};

#define OUTFILE_CLOSED ((struct outfile){ .descriptor = -1 })

/* Returns whether an errno means a full disk or quota, which may be temporary. */
bool outfile_lacks_room(int error);

/* Creates a file that only the user can read. Fails if the name exists, even as a symbolic link. */
bool outfile_create(struct outfile *file, int folder, const char *name);
/* Keeps errno. */
void outfile_close(struct outfile *file);

/* Allocates disk space if the file system can, so that writes within that space still work on a full disk. */
void outfile_reserve(const struct outfile *file, int64_t bytes);
/* Truncates the file to that length, if possible. Keeps errno. */
void outfile_cut(const struct outfile *file, int64_t bytes);
bool outfile_write_at(const struct outfile *file, const void *bytes, size_t count, int64_t offset);
/* Appends all of the bytes or, on failure, none of them. */
bool outfile_append(struct outfile *file, const void *bytes, size_t count);
/* Appends the text, and empties it. */
bool outfile_flush(struct outfile *file, struct text *text);

/* Replaces the file's content with the text and a newline. The text is padded with spaces to the old length, so that
 * one write leaves a valid file. The text's capacity must never shrink from call to call. */
bool outfile_overwrite(struct outfile *file, struct text *text);

/* Both create a file with these bytes, and leave no file on failure. outfile_begin leaves the file open. */
bool outfile_begin(struct outfile *file, int folder, const char *name, const void *bytes, size_t count);
bool outfile_save(int folder, const char *name, const void *bytes, size_t count);
