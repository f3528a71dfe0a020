/* Decides which programs get no overlay and no recording. */
#pragma once

#include "config/config.h"

struct program {
	const char *name;   /* Without ".exe". */
	bool is_windows;    /* The program runs under Wine. */
	const char *engine; /* From VkApplicationInfo; NULL if none was given. */
};

/* Returns why the program is excluded, as words to follow its name: "is a launcher". Returns NULL if it is not. */
const char *exclusion_reason(const struct program *program, const struct name_list *deny,
                             const struct name_list *allow);
