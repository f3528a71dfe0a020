#include "cli/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
		struct text path = TEXT_ON(buffer);

		text_format(&path, "%s/%s", folder, names[i]);
		if (is_same(target, buffer))
			return true;
	}
	return false;
}

/* Beside the target, so that a rename can put it in place. */
static FILE *open_temporary(struct output *output)
{
	struct text temporary = TEXT_ON(output->temporary);
	mode_t mask = umask(0);

	umask(mask);
	text_add_bytes(&temporary, output->path, basename(output->path) - output->path);
	text_add(&temporary, ".culprit-XXXXXX");

	int descriptor = mkstemp(output->temporary);

	if (descriptor < 0)
		return NULL;
	fchmod(descriptor, DEFFILEMODE & ~mask);
	return fdopen(descriptor, "w");
}

bool output_open(struct output *output, const char *path, const struct subject *inputs, size_t input_count)
{
	struct stat target;
	bool exists = stat(path, &target) == 0;

	for (size_t i = 0; exists && i < input_count; i++) {
		if (is_same(&target, inputs[i].path) || is_recorded_in(&target, inputs[i].folder) ||
		    is_recorded_in(&target, inputs[i].events)) {
			log_problem("%s is part of the run being read, and will not be overwritten; name another file", path);
			return false;
		}
	}
	*output = (struct output){ 0 };
	/* A link is written through, not replaced. */
	if (!exists || !realpath(path, output->path)) {
		struct text copy = TEXT_ON(output->path);

		text_add(&copy, path);
	}
	output->stream = exists && !S_ISREG(target.st_mode) ? fopen(path, "w") : open_temporary(output);
	if (!output->stream)
		log_problem("cannot write %s: %s", path, strerror(errno));
	return output->stream != NULL;
}

bool output_close(struct output *output, bool written)
{
	bool stored = fflush(output->stream) == 0 && !ferror(output->stream);

	stored &= fclose(output->stream) == 0;
	if (stored && written && output->temporary[0])
		stored = rename(output->temporary, output->path) == 0;
	if (stored && written)
		return true;
	log_problem("cannot write %s: %s", output->path,
	            stored ? "the run can no longer be read, or memory ran out" : strerror(errno));
	if (output->temporary[0])
		unlink(output->temporary);
	return false;
}
