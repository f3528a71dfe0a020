/* Stands in for a game that `culprit ctl` controls. It echoes each request, except that `capture` fails. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "os/control.h"

static bool answer(void *game, const char *verb, const char *argument, struct text *reply)
{
	if (strcmp(verb, "status") == 0)
		text_format(reply, "{\"pid\": %d, \"game\": \"%s\"}", getpid(), (const char *)game);
	else
		text_format(reply, "%s(%s)", verb, argument);
	return strcmp(verb, "capture") != 0;
}

int main(int argc, char **argv)
{
	char folder[PATH_MAX];

	control_default_folder(folder);

	struct control *control = argc == 2 ? control_create(folder) : NULL;

	if (!control)
		return 1;
	puts("listening");
	fflush(stdout);
	while (control_serve(control, answer, argv[1]))
		continue;
	return 1;
}
