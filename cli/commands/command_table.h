/* The subcommands. Each is described at the end of its own file. */
#pragma once

#include "cli/commands/command.h"

#define PROGRAM_DESCRIPTION "Culprit times every frame of a Vulkan game and finds what held up each slow one."
#define PROGRAM_HINT "To begin, try `culprit run -- vkcube` and then `culprit report`."

/* In the order of the help. Ends with NULL. */
extern const struct command *const commands[];

/* The flags that stand in place of a command. */
extern const struct flag program_flags[];
