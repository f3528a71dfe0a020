/* The subcommands. Each is described at the end of its own file. */
#pragma once

#include "cli/commands/command.h"

/* In the order of the help. Ends with NULL. */
extern const struct command *const commands[];

/* The flags that stand in place of a command. */
extern const struct flag program_flags[];
