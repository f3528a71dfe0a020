/* Writes docs/options.md and config/culprit.ini from the table of options, or checks that they are up to date. */
#include <stdio.h>
#include <string.h>

#include "config/value.h"

#define FILE_BYTES_MAX 65536

/* clang-format off */
static const char page_start[] =
	"<!-- Made from config/options.c and config/generate.c by `ninja -C BUILD option-docs`. Edit those. -->\n"
	"# Options\n"
	"\n"
	"Options go in `~/.config/culprit/culprit.ini`, or in `CULPRIT_CONFIG` for one run.\n"
	"Start from the commented [culprit.ini](../config/culprit.ini). `culprit config GAME` prints what is in force.\n"
	"\n"
	"```ini\n"
	"mode = full\n"
	"\n"
	"[game witcher*]\n"
	"position = top-right   # the map is on the left\n"
	"```\n"
	"\n"
	"```sh\n"
	"CULPRIT=1 CULPRIT_CONFIG=mode=full,slow_ms=25,trace ./game\n"
	"```\n"
	"\n"
	"## Reference\n"
	"\n"
	"| key | default | takes | meaning |\n"
	"|---|---|---|---|\n";

static const char page_end[] =
	"| `switch.NAME` | `off` | on, off or ab | A switch that the game reads [through culprit.h](header.md#switches). |\n"
	"\n"
	"`ab`, and two values joined by `/`, start an [A/B run](ab.md).\n"
	"\n"
	"## Which value wins\n"
	"\n"
	"Each of these overrides those before it, in whatever order the sections come:\n"
	"\n"
	"1. The default.\n"
	"2. Keys above the first section, or under `[culprit]`.\n"
	"3. Keys under a `[game NAME]` that fits the game.\n"
	"4. `CULPRIT_CONFIG`, a list of `key=value` parted by commas. Write `\\,` for a comma in a value.\n"
	"\n"
	"Within one step, the last value counts. The file is the one that `CULPRIT_CONFIG_FILE` names, or else\n"
	"`$XDG_CONFIG_HOME/culprit/culprit.ini`.\n"
	"\n"
	"A game's name is that of its executable, or of its `.exe` under Wine. NAME may omit the `.exe`, and `*` in it\n"
	"stands for any text.\n"
	"\n"
	"## Writing values\n"
	"\n"
	"The file is UTF-8, of up to 1 MiB. Keys, words and names ignore the case of the letters A to Z.\n"
	"\n"
	"| kind | examples | notes |\n"
	"|---|---|---|\n"
	"| switch | `on`, `off`, `1`, `0`, `true`, `false`, `yes`, `no` | The key alone means on. |\n"
	"| number | `0.5`, `0,5`, `50%`, `25 ms` | `1,000` is refused, as it could mean two things. |\n"
	"| path | `~/runs`, `logs`, `\"/mnt/disk #2\"` | Relative to the folder that the game started in. It may start "
	"with `~`, `$HOME`, `$XDG_CONFIG_HOME` or `$XDG_STATE_HOME` (by default `~/.local/state`). |\n"
	"| hotkey | `Shift_R+F6`, `Ctrl+Alt+p` | X11 keysym names, as `xev` prints them. `Shift`, `Ctrl`, `Alt` and "
	"`Super` mean the key on either side. The game sees the keys too. |\n"
	"| comment | `# why`, `; why` | On its own line or after a value. After a path, it needs a space before it; after a list, a `;` needs one before or after. |\n"
	"\n"
	"## Edits and mistakes\n"
	"\n"
	"A saved edit reaches a running game within a second, unless the option is read at start. Removing a line, or the\n"
	"file, undoes what it set.\n"
	"\n"
	"A bad key or value gets one line, on stderr and in the recording's log. The option keeps its earlier value, and\n"
	"the game runs on:\n"
	"\n"
	"```\n"
	"culprit: /home/me/.config/culprit/culprit.ini:3: mode cannot be \"ful\"; it takes off, fps or full, or two joined by /\n"
	"```\n";

static const char example_start[] =
	"# Culprit's options, each at its default. Copy this file to ~/.config/culprit/culprit.ini, and remove the #\n"
	"# before those that you change. Saved edits reach a running game.\n"
	"\n"
	"[culprit]\n";

static const char example_end[] =
	"\n"
	"# A switch that the game reads through culprit.h, under a name of its own.\n"
	"# Takes on, off or ab.\n"
	"# switch.NAME = off\n"
	"\n"
	"# For one game, by the name of its executable or .exe. A * stands for any text.\n"
	"# [game vkcube]\n"
	"# mode = full\n";
/* clang-format on */

static const char *when_read(const struct option_def *option)
{
	return option->read_at_start ? " Read at start." : "";
}

static void make_page(struct text *out)
{
	text_add(out, page_start);
	for (const struct option_def *option = options; option < options + option_count; option++) {
		text_format(out, "| `%s` | `%s` | ", option->key, option->initial);
		value_describe_accepted(option, out);
		text_format(out, " | %s%s |\n", option->help, when_read(option));
	}
	text_add(out, page_end);
}

static void make_example(struct text *out)
{
	text_add(out, example_start);
	for (const struct option_def *option = options; option < options + option_count; option++) {
		text_format(out, "\n# %s%s\n# Takes ", option->help, when_read(option));
		value_describe_accepted(option, out);
		text_format(out, ".\n#%s = %s\n", option->key, option->initial);
	}
	text_add(out, example_end);
}

static bool write_file(const char *path, const struct text *content)
{
	FILE *file = fopen(path, "w");
	bool written = file && fputs(content->data, file) != EOF;

	if ((file && fclose(file) != 0) || !written) {
		perror(path);
		return false;
	}
	return true;
}

static bool check_file(const char *path, const struct text *content)
{
	static char found[FILE_BYTES_MAX];
	FILE *file = fopen(path, "r");
	size_t count = file ? fread(found, 1, sizeof(found), file) : 0;

	if (file)
		fclose(file);
	if (count == content->length && memcmp(found, content->data, count) == 0)
		return true;
	fprintf(stderr, "%s is out of date: refresh it with `ninja -C BUILD option-docs`\n", path);
	return false;
}

int main(int argc, char **argv)
{
	static char page_buffer[FILE_BYTES_MAX], example_buffer[FILE_BYTES_MAX];
	struct text page = TEXT_ON(page_buffer), example = TEXT_ON(example_buffer);

	if (argc != 4 || (strcmp(argv[1], "write") != 0 && strcmp(argv[1], "check") != 0)) {
		fprintf(stderr, "usage: %s write|check PAGE EXAMPLE\n", argv[0]);
		return 2;
	}
	make_page(&page);
	make_example(&example);
	if (page.cut || example.cut) {
		fprintf(stderr, "the text has outgrown FILE_BYTES_MAX\n");
		return 1;
	}

	bool (*handle)(const char *, const struct text *) = strcmp(argv[1], "write") == 0 ? write_file : check_file;
	bool page_done = handle(argv[2], &page), example_done = handle(argv[3], &example);

	return page_done && example_done ? 0 : 1;
}
