#include "cli/annotate/annotate_options.h"

#include <string.h>

void annotation_take_option(struct annotation_options *options, const struct command *command, int option,
                            const char *argument)
{
	if (option == ANNOTATE_CPU) {
		if (!*argument)
			command_refuse(command, "--cpu takes a processor's name, such as skylake or znver3", NULL);
		options->cpu = argument;
	} else if (option == ANNOTATE_SOURCE_MAP) {
		if (*argument == '=' || !strchr(argument, '='))
			command_refuse(command, "--source-map takes two folders as OLD=NEW, not", argument);
		if (options->source_map_count == SOURCE_MAPS_MAX)
			command_refuse(command, "one --source-map too many:", argument);
		options->source_maps[options->source_map_count++] = argument;
	}
}
