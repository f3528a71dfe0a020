#include "config/describe.h"

#include <stdlib.h>
#include <string.h>

#include "config/sides.h"
#include "config/value.h"

void config_describe(const struct config *config, struct text *out)
{
	for (size_t i = 0; i < option_count; i++) {
		text_format(out, "%s = ", options[i].key);
		value_describe(&options[i], config, out);
		text_add(out, "\n");
	}
}

bool config_check(const char *assignment, struct text *problem)
{
	struct base_dirs dirs;
	struct config scratch;
	char *copy = strdup(assignment);

	if (!copy) {
		text_add(problem, "out of memory");
		return false;
	}
	base_dirs_init(&dirs);

	bool accepted = value_assign(copy, &dirs, &scratch, problem) != NULL;

	free(copy);
	return accepted;
}

bool config_asks_to_record(const struct config *config)
{
	return config->record || config->profile || config->trace || config->observations || config->zones ||
	       config->counters.text[0] || config->counts == SWITCH_ON || sides_differ(config);
}
