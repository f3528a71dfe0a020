#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/log.h"
#include "cli/commands/command.h"
#include "cli/text/text_page.h"
#include "recording/read/catalog.h"
#include "recording/read/decode.h"
#include "recording/read/reader.h"
#include "recording/words.h"

/* The game comes last, so that no name can push the figures out of line. */
#define ROW "%-19s  %11s  %7s  %7s  %8s  %s\n"

static void add_rate(struct text *text, double fps)
{
	if (isfinite(fps))
		words_add_figure(text, fps);
}

/* `event` is the run's last summary, or NULL if it has none. */
static void print_row(const struct catalog_entry *entry, const json_t *start, const json_t *event)
{
	struct run_info info;
	struct summary summary;

	decode_start(start, &info);
	decode_summary(event, &summary);

	struct cause_loss total = total_loss(summary.causes);

	printf(ROW, page_or_dash(PHRASE(page_add_date, entry->started)),
	       summary.length_ns > 0 ? SPAN(summary.length_ns) : "-", page_or_dash(PHRASE(add_rate, summary.fps)),
	       page_or_dash(PHRASE(add_rate, summary.low_1)),
	       event ? COUNT(total.count - MIN(total.slowdowns, total.count)) : "-", page_or_dash(info.game));
}

static bool print_entry(const struct catalog_entry *entry)
{
	struct text problem = EMPTY_TEXT(LOG_LINE_BYTES);
	struct reader *reader = reader_create(entry->folder, &problem);
	const json_t *summary = reader ? reader_seek_summary(reader) : NULL;
	bool read = reader && !reader_failed(reader);

	if (read)
		print_row(entry, reader_start(reader), summary);
	else
		log_problem("%s", problem.data);
	reader_destroy(reader);
	return read;
}

static int print_table(const struct catalog *catalog)
{
	struct page page = page_on(stdout);
	int status = STATUS_DONE;

	page_bold(&page, true);
	printf(ROW, "Started", "Length", "fps", "1% low", "Stutters", "Game");
	page_bold(&page, false);
	for (size_t i = 0; i < catalog->count; i++)
		if (!print_entry(&catalog->entries[i]))
			status = STATUS_FAILED;
	return status;
}

static void print_paths(const struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++) {
		char plain[3 * PATH_MAX];

		TEXT_COPY_PLAIN(plain, catalog->entries[i].folder);
		puts(plain);
	}
}

static int run(int argc, char **argv)
{
	char output_dir[PATH_MAX];
	struct catalog catalog;
	bool paths = false;
	int status = STATUS_DONE;
	const char *given = command_parse(&command_list, argc, argv, &paths)[0];
	const char *top = given ? given : output_dir;

	if (!given && !command_output_dir(output_dir))
		return STATUS_FAILED;
	/* Before the first run there is no output_dir, and nothing is wrong. */
	if (!catalog_init(&catalog, top) && (given || errno != ENOENT)) {
		log_problem("cannot search %s: %s", top, strerror(errno));
		status = STATUS_FAILED;
	} else if (catalog.count == 0) {
		log_problem("there are no recordings in %s", top);
	} else if (paths) {
		print_paths(&catalog);
	} else {
		status = print_table(&catalog);
	}
	catalog_finish(&catalog);
	return status;
}

static const struct flag flags[] = {
	{ "paths", NULL, "Print each recording's folder, to pass to `culprit report`", .take = flag_set },
	{ 0 },
};

const struct command command_list = {
	.name = "list",
	.usage = "[--paths] [FOLDER]",
	.summary = "List the recordings",
	.description = { "Lists the recordings in and below FOLDER, the newest last. The default is the option "
	                 "output_dir." },
	.groups = { { .flags = flags } },
	.operands_max = 1,
	.completes = COMPLETES_FOLDER,
	.run = run,
};
