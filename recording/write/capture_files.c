#include "recording/write/capture_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "recording/events/encode.h"
#include "recording/format.h"
#include "recording/write/frames_csv.h"
#include "recording/write/png.h"

#define SPAN_LINE_BYTES_MAX 512

void capture_files_add_folder_name(struct text *text, int number)
{
	text_format(text, CAPTURES_FOLDER "/%d", number);
}

static void close_folder(int folder)
{
	int reason = errno;

	close(folder);
	errno = reason;
}

static int enter_folder(int parent, const char *name)
{
	if (mkdirat(parent, name, 0700) != 0 && errno != EEXIST)
		return -1;
	return openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static int enter_capture(int run_folder, int number)
{
	char buffer[16];
	int captures = enter_folder(run_folder, CAPTURES_FOLDER);

	if (captures < 0)
		return -1;
	TEXT_PRINT(buffer, "%d", number);

	int folder = enter_folder(captures, buffer);

	close_folder(captures);
	return folder;
}

static bool save_frames(int folder, const struct capture_sources *sources, const struct machine *machine)
{
	struct frame_record *frames = malloc(FLIGHT_FRAMES_MAX * sizeof(*frames));

	if (!frames)
		return false;

	size_t count = flight_read_back(sources->flight, frames);
	struct outfile csv = OUTFILE_CLOSED;
	struct flight copy = { .file = OUTFILE_CLOSED };
	bool saved = frames_csv_create(&csv, folder, sources->run, machine) && frames_csv_add(&csv, frames, count) &&
	             flight_create(&copy, folder) && flight_add(&copy, frames, count);

	outfile_close(&csv);
	outfile_close(&copy.file);
	free(frames);
	return saved;
}

static void add_fact(struct text *text, const char *label, const char *value)
{
	if (!*value)
		return;
	text_format(text, "%s: ", label);
	text_add_plain(text, value);
	text_add(text, "\n");
}

static bool save_system(int folder, const struct run_info *run, const struct machine *machine)
{
	char buffer[8192];
	struct text text = TEXT_ON(buffer);

	text_format(&text, "Culprit: " CULPRIT_VERSION ", %zu-bit\n", 8 * sizeof(void *));
	add_fact(&text, "Game", run->game);
	add_fact(&text, "Application", run->app);
	add_fact(&text, "Engine", run->engine);
	add_fact(&text, "GPU", run->gpu);
	add_fact(&text, "Driver", run->driver);
	add_fact(&text, "OS", machine->os);
	add_fact(&text, "Kernel", machine->kernel);
	add_fact(&text, "CPU", machine->cpu);
	add_fact(&text, "Governor", machine->governor);
	text_format(&text, "Processors: %d\nRAM: ", get_nprocs());
	text_add_size(&text, machine->ram_bytes);
	text_add(&text, "\n");
	return outfile_save(folder, SYSTEM_FILE, text.data, text.length);
}

static bool save_spans(int folder, const struct span_log *log)
{
	char buffer[8192];
	struct text lines = TEXT_ON(buffer);
	struct outfile file;
	bool saved = outfile_create(&file, folder, SPANS_FILE);

	for (size_t i = 0; saved && i < log->thread_count + log->span_count; i++) {
		struct text line = text_on(lines.data + lines.length, SPAN_LINE_BYTES_MAX);

		if (i < log->thread_count)
			encode_thread_line(&line, &log->threads[i]);
		else
			encode_span_line(&line, &log->spans[i - log->thread_count]);
		text_add(&line, "\n");
		lines.length += line.length;
		if (lines.capacity - lines.length < SPAN_LINE_BYTES_MAX)
			saved = outfile_flush(&file, &lines);
	}
	saved = saved && outfile_flush(&file, &lines);
	outfile_close(&file);
	return saved;
}

bool capture_files_save(int run_folder, int number, const struct capture_sources *sources)
{
	int folder = enter_capture(run_folder, number);
	struct machine machine;

	if (folder < 0)
		return false;
	machine_describe(&machine, "");

	bool saved = save_frames(folder, sources, &machine) && save_system(folder, sources->run, &machine) &&
	             outfile_save(folder, OPTIONS_FILE, sources->options_text, strlen(sources->options_text)) &&
	             (!sources->spans || save_spans(folder, sources->spans));

	close_folder(folder);
	return saved;
}

bool capture_files_save_observations(int run_folder, int number, struct observation_bytes bytes)
{
	int folder = enter_capture(run_folder, number);
	bool saved = folder >= 0 && outfile_save(folder, OBSERVATIONS_FILE, bytes.at, bytes.count);

	if (folder >= 0)
		close_folder(folder);
	return saved;
}

bool capture_files_save_image(int run_folder, int number, uint32_t width, uint32_t height, const uint8_t *rgb)
{
	int folder = enter_capture(run_folder, number);
	bool saved = folder >= 0 && png_save(folder, IMAGE_FILE, width, height, rgb);

	if (folder >= 0)
		close_folder(folder);
	return saved;
}
