#include "cli/doctor/verdict.h"

#include <unistd.h>

#include "cli/text/text_page.h"

#define VERDICT_COLUMNS 8
#define TOPIC_COLUMNS 10
#define INDENT (VERDICT_COLUMNS + TOPIC_COLUMNS)

static const struct {
	const char *program, *install;
	const char *before_32, *after_32;
	const char *names[PACKAGE_COUNT];
} managers[] = {
	{ "/usr/bin/apt",
	  "apt install",
	  "",
	  ":i386",
	  { "libvulkan1", "mesa-vulkan-drivers", "libwayland-client0", "libxkbcommon0", "libdw1", "libnvidia-ml1" } },
	{ "/usr/bin/dnf",
	  "dnf install",
	  "",
	  ".i686",
	  { "vulkan-loader", "mesa-vulkan-drivers", "libwayland-client", "libxkbcommon", "elfutils-libs",
	    "xorg-x11-drv-nvidia-cuda-libs" } },
	{ "/usr/bin/pacman",
	  "pacman -S",
	  "lib32-",
	  "",
	  { "vulkan-icd-loader", "vulkan-driver", "wayland", "libxkbcommon", "libelf", "nvidia-utils" } },
};

static unsigned broken_count;

void verdict_print(enum verdict verdict, const char *topic, const char *format, ...)
{
	static const char *const words[] = { "ok", "note", "BROKEN" };
	struct page page = page_on(stdout);
	struct text line = EMPTY_TEXT(PARAGRAPH_BYTES);

	TEXT_FORMAT_ARGUMENTS(&line, format);
	broken_count += verdict == VERDICT_BROKEN;
	page_bold(&page, verdict == VERDICT_BROKEN);
	page_cell(&page, words[verdict], VERDICT_COLUMNS);
	page_cell(&page, topic, TOPIC_COLUMNS);
	page_bold(&page, false);
	page_wrap(&page, INDENT, PLAIN(line.data));
}

void verdict_print_detail(const char *format, ...)
{
	struct text line = EMPTY_TEXT(PARAGRAPH_BYTES);

	TEXT_FORMAT_ARGUMENTS(&line, format);
	printf("%*s%s\n", INDENT, "", PLAIN(line.data));
}

void verdict_print_fix(const char *format, ...)
{
	struct text line = EMPTY_TEXT(PARAGRAPH_BYTES);

	TEXT_FORMAT_ARGUMENTS(&line, format);
	verdict_print_detail("$ %s", line.data);
}

void verdict_print_install(enum package package, bool is_32_bit_on_64)
{
	for (size_t i = 0; i < COUNT_OF(managers); i++) {
		if (access(managers[i].program, X_OK) != 0)
			continue;
		verdict_print_fix("sudo %s %s%s%s", managers[i].install, is_32_bit_on_64 ? managers[i].before_32 : "",
		                  managers[i].names[package], is_32_bit_on_64 ? managers[i].after_32 : "");
		return;
	}
	verdict_print_detail("Install the %spackage that Debian calls %s.", is_32_bit_on_64 ? "32-bit " : "",
	                     managers[0].names[package]);
}

unsigned verdict_broken_count(void)
{
	return broken_count;
}
