/* ask SOCKET VERB: sends a request to a game with none of the checks of `culprit ctl`, and prints any answer. */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

int main(int argc, char **argv)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int connection = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	char answer[4096] = "";

	if (argc != 3)
		errx(2, "usage: ask SOCKET VERB");
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
	if (connection < 0 || connect(connection, (struct sockaddr *)&address, sizeof(address)) != 0)
		puts("cannot connect");
	else if (send(connection, argv[2], strlen(argv[2]) + 1, MSG_NOSIGNAL) > 0 &&
	         recv(connection, answer, sizeof(answer) - 1, 0) > 0)
		puts(answer);
	return 0;
}
