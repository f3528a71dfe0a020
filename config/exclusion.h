/* The programs that Culprit leaves alone. */
#pragma once

#include "config/config.h"

struct program {
	const char *name;   /* Without ".exe". */
	bool is_windows;    /* It runs under Wine. */
	const char *engine; /* As it told Vulkan; NULL if it did not. */
};

/* Why it is left alone, to follow its name: "is a launcher". NULL if it is to be taken. */
const char *exclusion_reason(const struct program *program, const struct name_list *deny,
                             const struct name_list *allow);
