#include "os/sensors/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/read_start.h"
#include "base/text.h"

struct sensor_path sensor_path(const char *format, ...)
{
	struct sensor_path path = { 0 };
	struct text text = TEXT_ON(path.text);

	TEXT_FORMAT_ARGUMENTS(&text, format);
	if (text.cut)
		path.text[0] = '\0';
	return path;
}

/* With an empty name, `folder` is the file itself. An empty folder gives an empty path, not a path in the root. */
static struct sensor_path join(const char *folder, const char *name)
{
	return *folder && *name ? sensor_path("%s/%s", folder, name) : sensor_path("%s", folder);
}

int sensor_file_check(const char *path)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (descriptor < 0)
		return errno;
	close(descriptor);
	return 0;
}

int sensor_file_read(const char *folder, const char *name, char *bytes, size_t capacity, size_t *length)
{
	ssize_t count = read_start(join(folder, name).text, 0, bytes, capacity);

	if (length)
		*length = MAX(count, 0);
	return count < 0 ? errno : 0;
}

int sensor_file_number(const char *folder, const char *name, int64_t *number)
{
	char text[32], *end;
	int error = sensor_file_read(folder, name, text, sizeof(text), NULL);

	if (error)
		return error;
	errno = 0;
	*number = strtoll(text, &end, 10);
	return errno || end == text || (*end && *end != '\n') ? EBADMSG : 0;
}

bool sensor_file_says(const char *folder, const char *name, const char *line)
{
	char text[64];

	if (sensor_file_read(folder, name, text, sizeof(text), NULL) != 0)
		return false;
	text[strcspn(text, "\n")] = '\0';
	return strcmp(text, line) == 0;
}

bool sensor_file_exists(const char *folder, const char *name)
{
	return access(join(folder, name).text, F_OK) == 0;
}

struct sensor_path sensor_link_name(const char *folder, const char *name)
{
	struct sensor_path target = { 0 };

	if (readlink(join(folder, name).text, target.text, sizeof(target.text) - 1) < 0)
		return target;
	return sensor_path("%s", basename(target.text));
}

bool sensor_folder_next(const char *folder, const char *pattern, struct sensor_path *entry)
{
	const struct sensor_path before = *entry;
	DIR *listing = opendir(folder);

	entry->text[0] = '\0';
	if (!listing)
		return false;
	for (const struct dirent *each; (each = readdir(listing));) {
		if (fnmatch(pattern, each->d_name, FNM_PERIOD) != 0)
			continue;

		struct sensor_path path = join(folder, each->d_name);

		if (strcmp(path.text, before.text) > 0 && (!entry->text[0] || strcmp(path.text, entry->text) < 0))
			*entry = path;
	}
	closedir(listing);
	return entry->text[0];
}
