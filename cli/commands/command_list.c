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

#define CELL_BYTES 32

struct row {
	char started[CELL_BYTES], length[CELL_BYTES], fps[CELL_BYTES], low_1[CELL_BYTES], stutters[CELL_BYTES];
	char game[RUN_NAME_BYTES];
};

static void fill_rate(char cell[CELL_BYTES], double fps)
{
	struct text text = text_on(cell, CELL_BYTES);

	if (isfinite(fps))
		words_add_figure(&text, fps);
}

static void fill_figures(struct row *row, const json_t *event)
{
	struct text length = TEXT_ON(row->length), stutters = TEXT_ON(row->stutters);
	struct summary summary;

	decode_summary(event, &summary);
	if (summary.length_ns > 0)
		words_add_span(&length, summary.length_ns);
	fill_rate(row->fps, summary.fps);
	fill_rate(row->low_1, summary.low_1);

	struct cause_loss total = total_loss(summary.causes);

	text_add_count(&stutters, total.count - MIN(total.slowdowns, total.count));
}

static bool fill_row(struct row *row, const struct catalog_entry *entry)
{
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer), started = TEXT_ON(row->started);
	struct reader *reader = reader_create(entry->folder, &problem);
	const json_t *summary = reader ? reader_seek_summary(reader) : NULL;
	bool read = reader && !reader_failed(reader);

	if (read) {
		struct run_info info;

		decode_start(reader_start(reader), &info);
		memcpy(row->game, info.game, sizeof(row->game));
		page_add_date(&started, entry->started);
		if (summary)
			fill_figures(row, summary);
	} else {
		log_problem("%s", buffer);
	}
	reader_destroy(reader);
	return read;
}

/* The game comes last, so that no name can push the figures out of line. */
static void print_row(const struct row *row)
{
	printf("%-19s  %11s  %7s  %7s  %8s  %s\n", page_or_dash(row->started), page_or_dash(row->length),
	       page_or_dash(row->fps), page_or_dash(row->low_1), page_or_dash(row->stutters), page_or_dash(row->game));
}

static int print_table(const struct catalog *catalog)
{
	struct page page = page_on(stdout);
	int status = STATUS_DONE;

	page_bold(&page, true);
	print_row(&(struct row){ "Started", "Length", "fps", "1% low", "Stutters", "Game" });
	page_bold(&page, false);
	for (size_t i = 0; i < catalog->count; i++) {
		struct row row = { 0 };

		if (fill_row(&row, &catalog->entries[i]))
			print_row(&row);
		else
			status = STATUS_FAILED;
	}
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
