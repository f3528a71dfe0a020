/* The flags that more than one command takes. */
#pragma once

#include "cli/commands/command.h"

/* For the commands whose output is made to be shared. */
extern const struct flag redaction_flags[];
/* These flags fill in a struct selection. */
extern const struct flag selection_flags[];
/* These flags fill in a struct annotation_options. */
extern const struct flag annotation_flags[];
