#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/shared_paths.h"

#define OPEN_FILE "/proc/self/fd/%d"

static bool is_same(const struct stat *target, const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_dev == target->st_dev && status.st_ino == target->st_ino;
}

static bool is_recorded_in(const struct stat *target, const char *folder)
{
	static const char *const names[] = { EVENTS_FILE, LOG_FILE,   RECOVERED_FILE, FRAMES_FILE,
		                                 FLIGHT_FILE, IMAGE_FILE, OPTIONS_FILE,   SYSTEM_FILE,
		                                 SPANS_FILE,  ZONES_FILE, SAMPLES_FILE };

	for (size_t i = 0; *folder && i < COUNT_OF(names); i++) {
		char buffer[PATH_MAX + NAME_MAX];

		TEXT_PRINT(buffer, "%s/%s", folder, names[i]);
		if (is_same(target, buffer))
			return true;
	}
	return false;
}

static mode_t mode_for(const struct stat *replaced)
{
	mode_t mask = umask(0);

	umask(mask);
	return replaced && replaced->st_uid == geteuid() ? replaced->st_mode & DEFFILEMODE : DEFFILEMODE & ~mask;
}

/* The temporary file is in the target's folder, so that a rename can put it in place. */
static FILE *open_temporary(struct output *output, mode_t mode)
{
	output->folder = shared_path_open_parent(output->path, false);
	if (output->folder < 0)
		return NULL;
	TEXT_PRINT(output->temporary, OPEN_FILE "/.culprit-XXXXXX", output->folder);

	int descriptor = mkostemp(output->temporary, O_CLOEXEC);

	if (descriptor < 0)
		return NULL;
	fchmod(descriptor, mode);
	return fdopen(descriptor, "w");
}

/* A symbolic link is kept, and the file that it points to is replaced. A pipe or a device is written directly. */
static FILE *open_existing(struct output *output, int descriptor, const struct stat *target)
{
	char buffer[32];

	TEXT_PRINT(buffer, OPEN_FILE, descriptor);
	if (S_ISREG(target->st_mode) && target->st_nlink > 0)
		return realpath(buffer, output->path) ? open_temporary(output, mode_for(target)) : NULL;
	return fopen(buffer, "we");
}

static bool is_input(const struct stat *target, const struct loaded_run *inputs, size_t input_count)
{
	for (size_t i = 0; i < input_count; i++)
		if (is_same(target, inputs[i].path) || is_recorded_in(target, inputs[i].folder) ||
		    is_recorded_in(target, inputs[i].events))
			return true;
	return false;
}

bool output_open(struct output *output, const char *path, const struct loaded_run *inputs, size_t input_count)
{
	struct stat target;
	int existing = shared_path_open(path, false);
	bool exists = existing >= 0 && fstat(existing, &target) == 0;

	if (exists && is_input(&target, inputs, input_count)) {
		log_problem("%s is part of the run being read, and will not be overwritten; name another file", path);
		close(existing);
		return false;
	}
	*output = (struct output){ .folder = -1 };

	TEXT_PRINT(output->path, "%s", path);
	if (exists)
		output->stream = open_existing(output, existing, &target);
	else if (errno == ENOENT)
		output->stream = open_temporary(output, mode_for(NULL));
	if (!output->stream)
		log_problem("cannot write %s: %s", path, shared_path_strerror(errno));
	if (existing >= 0)
		close(existing);
	if (!output->stream && output->folder >= 0)
		close(output->folder);
	/* Past the file size limit, SIGXFSZ would end the program and leave the temporary file behind. */
	signal(SIGXFSZ, SIG_IGN);
	return output->stream != NULL;
}

bool output_close(struct output *output, bool written)
{
	bool stored = fflush(output->stream) == 0 && !ferror(output->stream);

	stored &= fclose(output->stream) == 0;
	if (stored && written && output->folder >= 0)
		stored = renameat(AT_FDCWD, output->temporary, output->folder, basename(output->path)) == 0;
	if (!stored || !written) {
		log_problem("cannot write %s: %s", output->path,
		            stored ? "the run can no longer be read, or memory ran out" : strerror(errno));
		if (output->folder >= 0)
			unlink(output->temporary);
	}
	if (output->folder >= 0)
		close(output->folder);
	return stored && written;
}
