#include "recording/read/catalog.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/log.h"
#include "base/sorted.h"
#include "base/text.h"
#include "recording/format.h"
#include "recording/read/decode.h"
#include "recording/read/reader.h"
#include <limits.h>
#include <unistd.h>

/* A game's or a run's folder may be a link to another disk. Deeper links could lead the search anywhere. */
#define LINK_DEPTH_MAX 2

static time_t read_started(const char *folder)
{
	struct reader *reader = reader_create(folder, TEXT_DISCARDED);
	struct run_info run = { 0 };

	if (reader)
		decode_start(reader_start(reader), &run);
	reader_destroy(reader);
	return run.started;
}

static bool add_entry(struct catalog *catalog, const char *folder, const struct stat *events)
{
	time_t started = read_started(folder);

	if (!ARRAY_EXTEND(catalog->entries, catalog->count))
		return false;
	if (!started)
		started = events->st_mtime;
	catalog->entries[catalog->count] = (struct catalog_entry){
		.folder = strdup(folder),
		.started = started,
		.written = events->st_mtim,
		.is_in_future = started > time(NULL) + CLOCK_SLACK_S,
	};
	if (!catalog->entries[catalog->count].folder)
		return false;
	catalog->count++;
	return true;
}

/* Runs that start in the same second are ordered by the -N in their names, and then by modification time. */
static int compare_entries(const void *left, const void *right)
{
	const struct catalog_entry *a = left, *b = right;
	int order = ORDER_OF(b->is_in_future, a->is_in_future);

	if (order == 0)
		order = ORDER_OF(a->started, b->started);
	if (order == 0)
		order = strverscmp(basename(a->folder), basename(b->folder));
	if (order == 0)
		order = ORDER_OF(a->written.tv_sec, b->written.tv_sec);
	return order != 0 ? order : ORDER_OF(a->written.tv_nsec, b->written.tv_nsec);
}

/* Returns an errno, or 0. */
static int visit(struct catalog *catalog, FTS *walk, FTSENT *node)
{
	char path[PATH_MAX];
	struct stat events;

	if (node->fts_level == 0 && node->fts_info != FTS_D && node->fts_info != FTS_DP)
		return node->fts_errno ? node->fts_errno : ENOTDIR;
	if (node->fts_info == FTS_SL && node->fts_level <= LINK_DEPTH_MAX)
		fts_set(walk, node, FTS_FOLLOW);
	if (node->fts_info != FTS_D)
		return 0;

	bool found = TEXT_PRINT(path, "%s/" EVENTS_FILE, node->fts_path) && stat(path, &events) == 0;

	if (found || node->fts_level == CATALOG_DEPTH_MAX)
		fts_set(walk, node, FTS_SKIP);
	return found && !add_entry(catalog, node->fts_path, &events) ? ENOMEM : 0;
}

bool catalog_init(struct catalog *catalog, const char *top)
{
	FTS *walk = fts_open((char *[]){ (char *)top, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	int error = 0;

	*catalog = (struct catalog){ 0 };
	if (!walk)
		return false;
	for (FTSENT *node; error == 0 && (node = fts_read(walk));)
		error = visit(catalog, walk, node);
	fts_close(walk);
	if (catalog->count > 0)
		qsort(catalog->entries, catalog->count, sizeof(*catalog->entries), compare_entries);
	errno = error;
	return error == 0;
}

void catalog_finish(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++)
		free(catalog->entries[i].folder);
	free(catalog->entries);
}

const char *catalog_newest(const struct catalog *catalog)
{
	const struct catalog_entry *first = &catalog->entries[0], *last = &catalog->entries[catalog->count - 1];

	if (first->is_in_future && !last->is_in_future)
		log_problem("%s is dated in the future, so it is not taken for the newest run", first->folder);
	return last->folder;
}

bool catalog_has_file(const char *folder, const char *name)
{
	char path[PATH_MAX];

	return TEXT_PRINT(path, "%s/%s", folder, name) && access(path, F_OK) == 0;
}
