#include "config/base_dirs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/word.h"

/* The XDG specification says to ignore a relative path in a variable. */
static void read_folder(char folder[PATH_MAX], const char *variable, const char *home, const char *under_home)
{
	const char *value = secure_getenv(variable);
	struct text text = text_on(folder, PATH_MAX);

	if (value && value[0] == '/')
		text_add(&text, value);
	else if (*home)
		text_format(&text, "%s/%s", home, under_home);
	if (text.cut)
		folder[0] = '\0';
}

void base_dirs_init(struct base_dirs *dirs)
{
	if (!getcwd(dirs->working, sizeof(dirs->working)))
		dirs->working[0] = '\0';
	read_folder(dirs->home, "HOME", "", "");
	read_folder(dirs->config_home, "XDG_CONFIG_HOME", dirs->home, ".config");
	read_folder(dirs->state_home, "XDG_STATE_HOME", dirs->home, ".local/state");
}

/* Returns the folder that a path starts from, and moves *typed past its name. Returns NULL for an unknown name. */
static const char *starting_folder(const struct base_dirs *dirs, const char **typed)
{
	const struct {
		const char *name, *folder;
	} starts[] = {
		{ "~", dirs->home },
		{ "$HOME", dirs->home },
		{ "${HOME}", dirs->home },
		{ "$XDG_CONFIG_HOME", dirs->config_home },
		{ "${XDG_CONFIG_HOME}", dirs->config_home },
		{ "$XDG_STATE_HOME", dirs->state_home },
		{ "${XDG_STATE_HOME}", dirs->state_home },
	};

	if (**typed != '~' && **typed != '$')
		return **typed == '/' ? "/" : dirs->working;
	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		size_t length = strlen(starts[i].name);

		if (word_starts_with(*typed, starts[i].name) && strcspn(*typed, "/") == length) {
			*typed += length;
			return starts[i].folder;
		}
	}
	return NULL;
}

/* Empty and "." components are left out, so that two spellings of one path compare equal. */
static void add_steps(struct text *path, const char *steps)
{
	while (*steps) {
		size_t length = strcspn(steps, "/");

		if (length > 1 || (length == 1 && *steps != '.')) {
			text_add(path, "/");
			text_add_bytes(path, steps, length);
		}
		steps += length + (steps[length] == '/');
	}
}

bool base_dirs_resolve(const struct base_dirs *dirs, const char *typed, char path[PATH_MAX], struct text *problem)
{
	struct text text = text_on(path, PATH_MAX);
	const char *folder = starting_folder(dirs, &typed);

	if (!folder) {
		text_add(problem, "only ~, $HOME, $XDG_CONFIG_HOME and $XDG_STATE_HOME are expanded");
		return false;
	}
	if (!*folder) {
		text_add(problem, folder == dirs->working ? "the working directory is gone" : "HOME is not set");
		return false;
	}
	add_steps(&text, folder);
	add_steps(&text, typed);
	if (!text.length)
		text_add(&text, "/");
	if (text.cut) {
		text_format(problem, "a path must be under %d bytes", PATH_MAX);
		path[0] = '\0';
	}
	return !text.cut;
}
