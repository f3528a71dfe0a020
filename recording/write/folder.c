#include "recording/write/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/shared_paths.h"

/* Well within the limit on a name in any file system, encrypted ones included. */
#define GAME_FOLDER_BYTES 101
#define SAME_SECOND_RUNS_MAX 1000

static void add_game_folder(struct text *path, const char *game)
{
	char plain[GAME_FOLDER_BYTES];
	bool leading = true;

	TEXT_COPY_PLAIN(plain, *game ? game : "unknown");
	for (const char *cursor = plain; *cursor;) {
		const char *start = cursor;
		uint32_t character = text_next_character(&cursor);

		/* At the start, a dot would hide the folder or leave output_dir, and a dash would look like an option. */
		leading = leading && (character == '.' || character == '-' || character == ' ');
		if (leading || character == '/' || character == '\\' || character == TEXT_REPLACEMENT)
			text_add(path, "_");
		else
			text_add_bytes(path, start, cursor - start);
	}
}

/* mkdirat fails on any name that exists, even a dangling link. So the folder is always a new one. */
static int make_run_folder(int game_folder, struct text *path)
{
	const char *name = basename(path->data);
	size_t stamp_end = path->length;

	for (int next = 2; mkdirat(game_folder, name, 0700) != 0; next++) {
		if (errno != EEXIST || next > SAME_SECOND_RUNS_MAX)
			return -1;
		path->length = stamp_end;
		text_format(path, "-%d", next);
	}
	return openat(game_folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int folder_create(const char *output_dir, const struct run_info *run, struct text *path)
{
	struct tm local = { 0 };

	text_add(path, output_dir);
	if (path->data[path->length - 1] != '/')
		text_add(path, "/");
	add_game_folder(path, run->game);
	localtime_r(&run->started, &local);
	text_format(path, "/%04d-%02d-%02d_%02d-%02d-%02d", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday,
	            local.tm_hour, local.tm_min, local.tm_sec);
	if (path->cut) {
		errno = ENAMETOOLONG;
		return -1;
	}

	int game_folder = shared_path_open_parent(path->data, true);

	if (game_folder < 0)
		return -1;

	int folder = make_run_folder(game_folder, path), reason = errno;

	close(game_folder);
	errno = reason;
	return folder;
}
