#include "recording/write/prune.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/sorted.h"
#include "base/units.h"
#include "recording/format.h"

#define MARK_BYTES 1024
#define STAT_BLOCK_BYTES 512
#define CHUNK_BYTES 16384
/* No pattern that is searched for is longer than this. Chunks overlap by this much. */
#define PATTERN_BYTES_MAX 32

/* The mark is deleted last, so that a later run finishes a deletion that was interrupted. */
static const char *const automatic_files[] = { FLIGHT_FILE, LOG_FILE,    RECOVERED_FILE,
	                                           ZONES_FILE,  EVENTS_FILE, PRUNABLE_FILE };

/* A run's JSON contains these only with `trace`, an A/B run, `crash_handler` or `zones`. They cannot occur inside a
 * string, since a string's quotes are escaped. */
static const char *const opt_in_patterns[] = { "{\"type\":\"window\"", "{\"type\":\"ab\"", "{\"type\":\"crash\"",
	                                           "\"zone_frames\":" };
/* Any category but "Commands" means that `counters` was set. The HUD alone also counts commands. */
#define CATEGORY "\"category\":\""
#define COMMANDS "Commands\""

struct run {
	char game[NAME_MAX + 1], name[NAME_MAX + 1];
	uid_t owner;
	int64_t marked_ns;
	uint64_t bytes;
};

struct runs {
	struct run *items;
	size_t count, capacity;
};

/* The mark holds the folder's name and inode. A run that the user renamed, moved or copied no longer matches it. */
static void add_mark(struct text *text, const struct stat *folder, const char *game, const char *name)
{
	text_format(text,
	            "Culprit may delete this run to save space. To keep the run, delete this file.\n%s/%s %" PRIu64 "\n",
	            game, name, (uint64_t)folder->st_ino);
}

void prune_mark(struct outfile *mark, int folder, const char *path)
{
	const char *name = strrchr(path, '/'), *game = (const char *)memrchr(path, '/', name - path) + 1;
	char buffer[MARK_BYTES], game_buffer[NAME_MAX + 1];
	struct text text = TEXT_ON(buffer), game_name = TEXT_ON(game_buffer);
	struct stat status;

	if (fstat(folder, &status) != 0 || !outfile_create(mark, folder, PRUNABLE_FILE) ||
	    flock(mark->descriptor, LOCK_EX | LOCK_NB) != 0)
		return;
	text_add_bytes(&game_name, game, name - game);
	add_mark(&text, &status, game_buffer, name + 1);
	outfile_flush(mark, &text);
}

static DIR *open_folder(int parent, const char *name)
{
	int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);

	if (descriptor >= 0 && !folder)
		close(descriptor);
	return folder;
}

static const char *next_name(DIR *folder)
{
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			return entry->d_name;
	return NULL;
}

/* Fills in the run's size and age. Returns false if the folder holds anything but the automatic files. */
static bool measure(DIR *folder, struct run *run)
{
	for (const char *name; (name = next_name(folder));) {
		struct stat status;

		if (!text_is_one_of(name, automatic_files, COUNT_OF(automatic_files)) ||
		    fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
			return false;
		run->bytes += MAX((uint64_t)status.st_blocks * STAT_BLOCK_BYTES, (uint64_t)status.st_size);
		if (strcmp(name, PRUNABLE_FILE) == 0)
			run->marked_ns = timespec_to_ns(status.st_mtim);
	}
	return true;
}

/* Returns a descriptor of the run's mark if the run may be deleted once its game has ended. Otherwise returns -1. */
static int open_mark(DIR *folder, struct run *run)
{
	char expected_buffer[MARK_BYTES], found[MARK_BYTES];
	struct text expected = TEXT_ON(expected_buffer);
	struct stat status;

	if (fstat(dirfd(folder), &status) != 0 || status.st_uid != run->owner || !measure(folder, run))
		return -1;
	add_mark(&expected, &status, run->game, run->name);

	/* NFS locks only a file that is open for writing. */
	int mark = openat(dirfd(folder), PRUNABLE_FILE, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (mark < 0)
		return -1;
	if (read(mark, found, sizeof(found)) == (ssize_t)expected.length &&
	    memcmp(found, expected.data, expected.length) == 0)
		return mark;
	close(mark);
	return -1;
}

static void add_run(struct runs *runs, const struct run *run)
{
	if (ARRAY_RESERVE(runs->items, runs->capacity, runs->count + 1))
		runs->items[runs->count++] = *run;
}

static void list_game(struct runs *runs, int output_dir, uid_t owner, const char *game_name)
{
	DIR *game = open_folder(output_dir, game_name);

	if (!game)
		return;
	for (const char *name; (name = next_name(game));) {
		DIR *folder = open_folder(dirfd(game), name);

		if (!folder)
			continue;

		struct run run = { .owner = owner };

		memcpy(run.game, game_name, strnlen(game_name, NAME_MAX));
		memcpy(run.name, name, strnlen(name, NAME_MAX));

		int mark = open_mark(folder, &run);

		/* The age of a run that is dated in the future is not known. */
		if (mark >= 0 && run.marked_ns / NS_PER_S <= time(NULL) + CLOCK_SLACK_S)
			add_run(runs, &run);
		if (mark >= 0)
			close(mark);
		closedir(folder);
	}
	closedir(game);
}

static void delete_files(int folder)
{
	for (size_t i = 0; i < COUNT_OF(automatic_files); i++)
		unlinkat(folder, automatic_files[i], 0);
}

void prune_discard(int folder, const char *path)
{
	char buffer[NAME_MAX + sizeof("../")];

	delete_files(folder);
	TEXT_PRINT(buffer, "../%s", basename(path));
	unlinkat(folder, buffer, AT_REMOVEDIR);
}

static bool has_opt_in_pattern(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(opt_in_patterns); i++)
		if (strstr(text, opt_in_patterns[i]))
			return true;
	for (const char *name = text; (name = strstr(name, CATEGORY));) {
		name += strlen(CATEGORY);
		if (strncmp(name, COMMANDS, strnlen(name, strlen(COMMANDS))) != 0)
			return true;
	}
	return false;
}

/* Also returns true if the file exists and cannot be read. */
static bool has_opt_in_data(int folder, const char *name)
{
	int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char chunk[CHUNK_BYTES + 1];
	ssize_t length = CHUNK_BYTES;
	bool found = false;

	if (file < 0)
		return errno != ENOENT;
	for (off_t at = 0; !found && length == CHUNK_BYTES; at += CHUNK_BYTES - PATTERN_BYTES_MAX) {
		length = pread(file, chunk, CHUNK_BYTES, at);
		chunk[MAX(length, 0)] = '\0';
		found = length < 0 || has_opt_in_pattern(chunk);
	}
	close(file);
	return found;
}

/* Checks the run again under its lock, since its game may have added files and ended since the listing. The events are
 * slow to read, so they are read only now. If they hold data that the user asked for, only the mark is deleted, and the
 * result is false. */
static bool delete_run(int output_dir, struct run *run)
{
	DIR *game = open_folder(output_dir, run->game), *folder = game ? open_folder(dirfd(game), run->name) : NULL;
	int mark = folder ? open_mark(folder, run) : -1;
	bool deletable = mark >= 0 && flock(mark, LOCK_EX | LOCK_NB) == 0;

	if (deletable) {
		rewinddir(folder);
		deletable = measure(folder, run);
	}

	bool must_keep =
		deletable && (has_opt_in_data(dirfd(folder), EVENTS_FILE) || has_opt_in_data(dirfd(folder), RECOVERED_FILE) ||
	                  has_opt_in_data(dirfd(folder), ZONES_FILE));

	if (must_keep)
		unlinkat(dirfd(folder), PRUNABLE_FILE, 0);
	else if (deletable)
		delete_files(dirfd(folder));
	if (mark >= 0)
		close(mark);
	if (folder)
		closedir(folder);
	if (deletable && !must_keep)
		unlinkat(dirfd(game), run->name, AT_REMOVEDIR);
	if (game)
		closedir(game);
	return !must_keep;
}

static int compare_newest_first(const void *left, const void *right)
{
	const struct run *a = left, *b = right;
	int order = ORDER_OF(b->marked_ns, a->marked_ns);

	return order != 0 ? order : strverscmp(b->name, a->name);
}

void prune_runs(int output_dir, uid_t owner, uint64_t keep_bytes)
{
	DIR *top = open_folder(output_dir, ".");
	struct runs runs = { 0 };
	uint64_t total_bytes = 0;

	if (!top)
		return;
	for (const char *game; (game = next_name(top));)
		list_game(&runs, output_dir, owner, game);
	closedir(top);
	if (runs.count > 0)
		qsort(runs.items, runs.count, sizeof(*runs.items), compare_newest_first);
	for (size_t i = 0; i < runs.count; i++) {
		uint64_t bytes = runs.items[i].bytes;

		if (total_bytes + bytes <= keep_bytes || delete_run(output_dir, &runs.items[i]))
			total_bytes += bytes;
	}
	free(runs.items);
}
