#include "recording/write/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool outfile_lacks_room(int error)
{
	return error == ENOSPC || error == EDQUOT;
}

bool outfile_create(struct outfile *file, int folder, const char *name)
{
	*file = (struct outfile){ .descriptor = openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600) };
	return file->descriptor >= 0;
}

void outfile_close(struct outfile *file)
{
	int reason = errno;

	if (file->descriptor >= 0)
		close(file->descriptor);
	file->descriptor = -1;
	errno = reason;
}

void outfile_reserve(const struct outfile *file, int64_t bytes)
{
	fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, 0, bytes);
}

void outfile_cut(const struct outfile *file, int64_t bytes)
{
	int reason = errno;

	if (ftruncate(file->descriptor, bytes) != 0)
		errno = reason;
}

bool outfile_write_at(const struct outfile *file, const void *bytes, size_t count, int64_t offset)
{
	for (size_t done = 0; done < count;) {
		ssize_t written = pwrite(file->descriptor, (const char *)bytes + done, count - done, offset + (int64_t)done);

		if (written < 0 && errno != EINTR)
			return false;
		done += MAX(written, 0);
	}
	return true;
}

bool outfile_append(struct outfile *file, const void *bytes, size_t count)
{
	if (outfile_write_at(file, bytes, count, file->bytes)) {
		file->bytes += (int64_t)count;
		return true;
	}
	outfile_cut(file, file->bytes);
	return false;
}

bool outfile_flush(struct outfile *file, struct text *text)
{
	bool written = outfile_append(file, text->data, text->length);

	*text = text_on(text->data, text->capacity);
	return written;
}

bool outfile_overwrite(struct outfile *file, struct text *text)
{
	int64_t spaces = file->bytes - 1 - (int64_t)text->length;

	text_format(text, "%*s\n", (int)MAX(spaces, 0), "");
	file->bytes = (int64_t)text->length;
	return outfile_write_at(file, text->data, text->length, 0);
}

bool outfile_begin(struct outfile *file, int folder, const char *name, const void *bytes, size_t count)
{
	if (!outfile_create(file, folder, name))
		return false;
	if (outfile_append(file, bytes, count))
		return true;

	int reason = errno;

	outfile_close(file);
	unlinkat(folder, name, 0);
	errno = reason;
	return false;
}

bool outfile_save(int folder, const char *name, const void *bytes, size_t count)
{
	struct outfile file;
	bool written = outfile_begin(&file, folder, name, bytes, count);

	outfile_close(&file);
	return written;
}
