#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/commands/command.h"
#include "cli/commands/shared_flags.h"
#include "recording/observations/replay.h"
#include "recording/read/catalog.h"
#include "recording/read/reader.h"

struct request {
	bool as_json;
	const char *output_dir;
};

struct source {
	char path[PATH_MAX]; /* What the report names: a run, a capture, or a file alone. */
	char file[PATH_MAX + sizeof(OBSERVATIONS_FILE)];
	bool is_run;
};

/* Changes the path of a run, or of its folder of captures, to that of its newest capture with observations, if any. */
static void enter_newest_capture(char path[PATH_MAX])
{
	char folder[PATH_MAX], capture[PATH_MAX];

	TEXT_PRINT(folder, "%s%s", path, catalog_has_file(path, CAPTURES_FOLDER) ? "/" CAPTURES_FOLDER : "");
	for (int number = 1; TEXT_PRINT(capture, "%s/%d", folder, number) && access(capture, F_OK) == 0; number++)
		if (catalog_has_file(capture, OBSERVATIONS_FILE))
			memcpy(path, capture, PATH_MAX);
}

/* Returns false once it has said why there is no source. */
static bool find_source(const char *given, struct source *source)
{
	struct catalog catalog = { 0 };
	struct stat status;
	bool is_folder = stat(given, &status) == 0 && S_ISDIR(status.st_mode);
	bool is_above =
		is_folder && !catalog_has_file(given, OBSERVATIONS_FILE) && catalog_init(&catalog, given) && catalog.count;

	TEXT_PRINT(source->path, "%s", is_above ? catalog_newest(&catalog) : given);
	catalog_finish(&catalog);
	if (is_folder && !catalog_has_file(source->path, OBSERVATIONS_FILE))
		enter_newest_capture(source->path);
	TEXT_PRINT(source->file, "%s%s", source->path, is_folder ? "/" OBSERVATIONS_FILE : "");
	source->is_run = is_folder && catalog_has_file(source->path, EVENTS_FILE);
	if (!is_folder || catalog_has_file(source->path, OBSERVATIONS_FILE))
		return true;
	log_problem(
		"%s has no observations; record with `culprit run -o observations -- GAME`, or take a capture in the game",
		source->path);
	return false;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place)
{
	remove(path);
	return 0;
}

static int replay_into(const char *output_dir, FILE *file, const struct source *source, const struct request *request)
{
	struct replay_result result;
	bool is_judged = replay_file(file, source->is_run ? source->path : NULL, output_dir, &result);
	int status = STATUS_FAILED;

	if (is_judged)
		status = command_report_on(result.folder, request->output_dir ? NULL : source->path, request->as_json);
	else if (result.folder[0])
		nftw(result.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	fflush(stdout); /* So that the remarks come last, where they are seen. */
	if (result.remark[0])
		log_problem("%s%s", source->file, result.remark);
	if (is_judged && result.unknown[0])
		log_problem("%s holds facts that this Culprit does not know, such as `%s`, so its verdicts may differ",
		            source->file, result.unknown);
	return status;
}

static int replay_in_scratch(FILE *file, const struct source *source, const struct request *request)
{
	const char *parent = getenv("TMPDIR");
	char scratch[PATH_MAX];
	sigset_t pipe_signal, before;

	TEXT_PRINT(scratch, "%s/culprit-replay.XXXXXX", parent && *parent ? parent : "/tmp");
	if (!mkdtemp(scratch)) {
		log_problem("cannot make a temporary folder (%s); name another in TMPDIR: %s", strerror(errno), scratch);
		return STATUS_FAILED;
	}
	/* A reader that stops early, such as head, ends this process only once the folder is gone. */
	sigemptyset(&pipe_signal);
	sigaddset(&pipe_signal, SIGPIPE);
	sigprocmask(SIG_BLOCK, &pipe_signal, &before);

	int status = replay_into(scratch, file, source, request);

	nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}

static int run(int argc, char **argv)
{
	struct request request = { 0 };
	const char *given = command_parse(&command_replay, argc, argv, &request)[0];
	char output_dir[PATH_MAX];
	struct source source;

	if ((!given && !command_output_dir(output_dir)) || !find_source(given ? given : output_dir, &source))
		return STATUS_FAILED;

	FILE *file = reader_open_regular(source.file);

	if (!file) {
		log_problem("%s cannot be read: %s", source.file,
		            errno == EINVAL ? "it is not a regular file" : strerror(errno));
		return STATUS_FAILED;
	}

	int status = request.output_dir ? replay_into(request.output_dir, file, &source, &request)
	                                : replay_in_scratch(file, &source, &request);

	fclose(file);
	return status;
}

static const struct flag flags[] = {
	{ "json", NULL, "Print one JSON object, with every slow frame", FLAG_STORES(struct request, as_json) },
	{ "keep", "DIR", "Keep the result there as a recording, for the other commands", .completes = COMPLETES_FOLDER,
	  .takes = "a folder", FLAG_STORES(struct request, output_dir) },
	{ 0 },
};

const struct command command_replay = {
	.name = "replay",
	.usage = "[OPTION]... [RUN]",
	.summary = "Judge a run's or a capture's observations again",
	.description = {
		"Judges the observations of a run or a capture again, by this version's rules, and prints a report of the "
		"frames that they cover. The version that recorded them gives exactly the verdicts that it gave in the game.",
		"RUN is a capture's folder, a recording made with the option observations, its observations.bin, or a folder "
		"above recordings, of which the newest is taken. For a recording made without that option, its newest capture is "
		"taken. The default is the option output_dir.",
	},
	.groups = { { .flags = flags }, { .flags = redaction_flags } },
	.operands_max = 1,
	.completes = COMPLETES_FILE,
	.run = run,
};
