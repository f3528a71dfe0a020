/* A request is one packet: the verb, a NUL, and the argument. An answer is one packet: '+' or '-', and the reply. */
#include "os/control.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/shared_paths.h"

#define REQUEST_WAIT_MS 1000
#define ANSWER_WAIT_MS 5000
#define REQUEST_BYTES (sizeof("segment") + CONTROL_ARGUMENT_BYTES)
#define SOCKET_ENDING ".sock"

struct control {
	int listener;
	pid_t pid;
	char path[PATH_MAX + CONTROL_NAME_BYTES];
};

void control_default_folder(char folder[PATH_MAX])
{
	const char *chosen = secure_getenv("CULPRIT_CONTROL_DIR");
	struct text text = text_on(folder, PATH_MAX);
	char working[PATH_MAX];

	/* The path is made absolute, since the game may change its working directory before its first frame. */
	if (chosen && chosen[0] && chosen[0] != '/' && getcwd(working, sizeof(working)))
		text_format(&text, "%s/", working);
	/* Steam's container shares /tmp, but neither XDG_RUNTIME_DIR nor, for certain, TMPDIR. */
	if (chosen && chosen[0])
		text_add(&text, chosen);
	else
		text_format(&text, "/tmp/culprit-control-%u", geteuid());
}

/* On failure, returns -1 and fills `problem`. Another user may have made the folder, so the descriptor is checked. */
static int open_folder(const char *path, bool makes, struct text *problem)
{
	char trimmed[PATH_MAX];
	struct text name = TEXT_ON(trimmed);
	struct stat status;

	/* O_NOFOLLOW does not apply to a path that ends in a slash. */
	text_add(&name, path);
	while (name.length > 1 && trimmed[name.length - 1] == '/')
		trimmed[--name.length] = '\0';

	int parent = shared_path_open_parent(trimmed, false), folder = -1;
	bool exists = parent >= 0 && (!makes || mkdirat(parent, basename(trimmed), S_IRWXU) == 0 || errno == EEXIST);

	if (exists)
		folder = openat(parent, basename(trimmed), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	int error = errno;

	if (parent >= 0)
		close(parent);
	if (!exists)
		text_format(problem, "cannot %s %s: %s", makes ? "make" : "open", path, shared_path_strerror(error));
	else if (folder < 0 || fstat(folder, &status) != 0)
		text_format(problem, "cannot open %s: %s", path,
		            error == ENOTDIR || error == ELOOP ? "it is a link or a file, not a folder" : strerror(error));
	else if (status.st_uid != geteuid())
		text_format(problem, "%s belongs to another user; name a folder of yours in CULPRIT_CONTROL_DIR", path);
	else if (status.st_mode & (S_IRWXG | S_IRWXO))
		text_format(problem, "%s is open to other users; give it mode 700", path);
	else
		return folder;
	if (folder >= 0)
		close(folder);
	return -1;
}

/* The address goes through the descriptor, so it stays in the checked folder and fits however long the path is. */
static struct sockaddr_un address_in(int folder, const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	TEXT_PRINT(address.sun_path, "/proc/thread-self/fd/%d/%s", folder, name);
	return address;
}

static bool peer_is_our_user(int connection, int32_t *pid)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
		return false;
	*pid = peer.pid;
	return true;
}

/* Returns a connected socket, or a negated errno. Never waits. */
static int connect_in(int folder, const char *name, int32_t *pid)
{
	struct sockaddr_un address = address_in(folder, name);
	int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), error = EPERM;

	if (connection < 0)
		return -errno;
	if (connect(connection, (struct sockaddr *)&address, sizeof(address)) != 0)
		error = errno;
	else if (peer_is_our_user(connection, pid))
		return connection;
	close(connection);
	return -error;
}

/* Returns the pid in a name such as "1234-5f3a.sock", or 0 if the entry is not a control socket. */
static int32_t pid_of_socket(int folder, const char *name)
{
	char *rest;
	long pid = strtol(name, &rest, 10);
	struct stat status;

	if (pid <= 0 || *rest != '-' || strlen(name) >= CONTROL_NAME_BYTES ||
	    strcmp(rest + 1 + strspn(rest + 1, "0123456789abcdef"), SOCKET_ENDING) != 0)
		return 0;
	return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISSOCK(status.st_mode) ? (int32_t)pid : 0;
}

/* Lists live sockets and removes those that nothing listens on. Pids cannot be checked across namespaces. */
static size_t scan_sockets(int folder, struct control_game *games, size_t capacity)
{
	struct dirent **entries;
	int entry_count = scandirat(folder, ".", &entries, NULL, NULL);
	size_t count = 0;

	if (entry_count < 0)
		return 0;
	for (int i = 0; i < entry_count; i++) {
		const char *name = entries[i]->d_name;
		struct control_game game = { .own_pid = pid_of_socket(folder, name) };
		int connection = game.own_pid ? connect_in(folder, name, &game.pid) : -ENOTSOCK;

		if (connection == -ECONNREFUSED)
			unlinkat(folder, name, 0);
		if (connection >= 0)
			close(connection);
		if ((connection >= 0 || connection == -EAGAIN) && count < capacity) {
			TEXT_COPY_PLAIN(game.socket_name, name);
			games[count++] = game;
		}
		free(entries[i]);
	}
	free(entries);
	return count;
}

/* The socket gets its final name only once it listens. Otherwise scan_sockets could remove it as stale. */
static bool listen_in(int folder, const char *folder_path, struct control *control)
{
	char name[CONTROL_NAME_BYTES], early_name[CONTROL_NAME_BYTES + 1];

	/* Games in different pid namespaces may have the same pid. */
	TEXT_PRINT(name, "%d-%" PRIx64 SOCKET_ENDING, control->pid, (uint64_t)clock_now_ns());
	TEXT_PRINT(early_name, ".%s", name);
	if (!realpath(folder_path, control->path))
		return false;

	size_t length = strlen(control->path);
	struct sockaddr_un address = address_in(folder, early_name);

	text_print(control->path + length, sizeof(control->path) - length, "/%s", name);
	control->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (control->listener < 0)
		return false;
	fchmod(control->listener, S_IRUSR | S_IWUSR);
	if (bind(control->listener, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    listen(control->listener, SOMAXCONN) == 0 && renameat(folder, early_name, folder, name) == 0)
		return true;

	int error = errno;

	unlinkat(folder, early_name, 0);
	close(control->listener);
	errno = error;
	return false;
}

struct control *control_create(const char *folder)
{
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	int opened = open_folder(folder, true, &problem);

	if (opened < 0) {
		log_problem("`culprit ctl` is off: %s", buffer);
		return NULL;
	}
	scan_sockets(opened, NULL, 0);

	struct control *control = malloc(sizeof(*control));

	if (control)
		control->pid = getpid();
	if (!control || !listen_in(opened, folder, control)) {
		log_problem("`culprit ctl` is off: cannot listen in %s: %s", folder, strerror(errno));
		free(control);
		control = NULL;
	}
	close(opened);
	return control;
}

/* Returns poll's revents, or 0 after the timeout. */
static int wait_for_packet(int connection, int timeout_ms)
{
	struct pollfd wanted = { .fd = connection, .events = POLLIN };

	return TEMP_FAILURE_RETRY(poll(&wanted, 1, timeout_ms)) > 0 ? wanted.revents : 0;
}

static void answer(int connection, control_handler *handler, void *context)
{
	static const char *const verbs[] = { "status", "mode", "record", "capture", "segment", "set" };
	char request[REQUEST_BYTES + 1], packet[1 + CONTROL_REPLY_BYTES];
	struct text reply = text_on(packet + 1, CONTROL_REPLY_BYTES);
	int events = wait_for_packet(connection, REQUEST_WAIT_MS);

	/* A client that gave up, for example on a stopped game, has told its user that nothing was done. */
	if (!events || (events & POLLHUP))
		return;

	ssize_t length = recv(connection, request, REQUEST_BYTES, MSG_TRUNC);

	if (length <= 0)
		return;
	request[MIN((size_t)length, REQUEST_BYTES)] = '\0';
	packet[0] = '-';
	if ((size_t)length > REQUEST_BYTES)
		text_add(&reply, "the request is too long");
	else if (!text_is_one_of(request, verbs, COUNT_OF(verbs)))
		text_add(&reply, "the game's version of Culprit does not know this request");
	else if (handler(context, request, request + MIN(strlen(request) + 1, (size_t)length), &reply))
		packet[0] = '+';
	send(connection, packet, 1 + reply.length, MSG_NOSIGNAL);
}

bool control_serve(struct control *control, control_handler *handler, void *context)
{
	int connection = accept4(control->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	int32_t pid;

	if (connection < 0) {
		if (errno == EINTR || errno == ECONNABORTED)
			return true;
		log_problem("`culprit ctl` is off: cannot take a request: %s", strerror(errno));
		control_unlink(control);
		return false;
	}
	if (peer_is_our_user(connection, &pid))
		answer(connection, handler, context);
	close(connection);
	return true;
}

void control_unlink(const struct control *control)
{
	if (control && control->pid == getpid())
		unlink(control->path);
}

void control_interrupt(const struct control *control)
{
	int folder = control ? shared_path_open_parent(control->path, false) : -1;
	int32_t pid;

	if (folder < 0)
		return;

	int connection = connect_in(folder, basename(control->path), &pid);

	if (connection >= 0)
		close(connection);
	close(folder);
}

static int compare_pids(const void *first, const void *second)
{
	const struct control_game *a = first, *b = second;

	return a->pid != b->pid ? a->pid - b->pid : a->own_pid - b->own_pid;
}

bool control_list(const char *folder, struct control_game *games, size_t capacity, size_t *count)
{
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);

	*count = 0;
	if (access(folder, F_OK) != 0 && errno == ENOENT)
		return true;

	int opened = open_folder(folder, false, &problem);

	if (opened < 0) {
		log_problem("%s", buffer);
		return false;
	}
	*count = scan_sockets(opened, games, capacity);
	close(opened);
	qsort(games, *count, sizeof(*games), compare_pids);
	return true;
}

static bool exchange(int connection, const char *verb, const char *argument, struct text *reply)
{
	struct iovec parts[] = { { (char *)verb, strlen(verb) + 1 }, { (char *)argument, strlen(argument) } };
	char packet[1 + CONTROL_REPLY_BYTES];

	if (sendmsg(connection, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = COUNT_OF(parts) }, MSG_NOSIGNAL) < 0) {
		text_format(reply, "cannot send to the game: %s", strerror(errno));
		return false;
	}
	if (!wait_for_packet(connection, ANSWER_WAIT_MS)) {
		text_format(reply, "the game gave no answer in %d s; it may be stopped", ANSWER_WAIT_MS / 1000);
		return false;
	}

	ssize_t length = recv(connection, packet, sizeof(packet), 0);

	if (length <= 0) {
		text_add(reply, "the game ended before it answered");
		return false;
	}
	text_add_bytes(reply, packet + 1, length - 1);
	return packet[0] == '+';
}

bool control_ask(const char *folder, const struct control_game *game, const char *verb, const char *argument,
                 struct text *reply)
{
	int opened = open_folder(folder, false, reply);
	int32_t pid;

	if (opened < 0)
		return false;

	int connection = connect_in(opened, game->socket_name, &pid);

	close(opened);
	if (connection < 0) {
		text_format(reply, "cannot reach the game: %s", strerror(-connection));
		return false;
	}

	bool done = exchange(connection, verb, argument, reply);

	close(connection);
	return done;
}
