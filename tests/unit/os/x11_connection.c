/* Which cookie of the authority file the X server is shown. */
#include "os/input/x11_connection.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "tests/unit/unit.h"

#define FAMILY_LOCAL 256
#define FAMILY_ANY 65535
#define COOKIE_BYTES 16
#define COOKIE_AT 32

static char scratch[] = "/tmp/culprit-test-XXXXXX";
static struct sockaddr_un address = { .sun_family = AF_UNIX };
static struct utsname host;
static int listener;

static void put_16(FILE *file, size_t number)
{
	putc((int)(number >> 8), file);
	putc((int)(number & 0xFF), file);
}

/* The cookie is one letter, repeated. */
static void add_entry(size_t family, const char *host_name, const char *number, char letter)
{
	char cookie[COOKIE_BYTES + 1] = "";
	const char *fields[] = { host_name, number, "MIT-MAGIC-COOKIE-1", memset(cookie, letter, COOKIE_BYTES) };
	FILE *file = fopen("authority", "ae");

	assert_non_null(file);
	put_16(file, family);
	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
		put_16(file, strlen(fields[i]));
		fputs(fields[i], file);
	}
	fclose(file);
}

static void *hear_greeting(void *greeting)
{
	int client = accept(listener, NULL, NULL);

	recv(client, greeting, COOKIE_AT + COOKIE_BYTES, 0);
	close(client);
	return NULL;
}

/* 0 if no cookie is sent. A display that is named by its socket has the number 0. */
static char letter_sent(const char *authority_host)
{
	static struct x11_connection connection;
	char greeting[COOKIE_AT + COOKIE_BYTES] = "";
	pthread_t server;

	assert_int_equal(pthread_create(&server, NULL, hear_greeting, greeting), 0);
	assert_non_null(x11_connect(&connection, &(struct x11_display){ address.sun_path, "authority", authority_host }));
	x11_close(&connection);
	pthread_join(server, NULL);
	unlink("authority");
	return greeting[COOKIE_AT];
}

static void no_cookie_of_another_host_or_display_is_sent(__attribute__((unused)) void **state)
{
	add_entry(FAMILY_LOCAL, "another-host", "0", 'a');
	add_entry(FAMILY_LOCAL, host.nodename, "1", 'b');
	assert_int_equal(letter_sent("a-third-host"), 0);
}

static void an_entry_may_be_for_any_host_and_display(__attribute__((unused)) void **state)
{
	add_entry(FAMILY_ANY, "", "", 'a');
	assert_int_equal(letter_sent(NULL), 'a');
}

static void a_cookie_is_found_under_the_sessions_name_for_the_host(__attribute__((unused)) void **state)
{
	add_entry(FAMILY_LOCAL, "name-at-login", "0", 'a');
	assert_int_equal(letter_sent("name-at-login"), 'a');
}

static void the_hosts_own_name_comes_first(__attribute__((unused)) void **state)
{
	add_entry(FAMILY_LOCAL, "name-at-login", "0", 'a');
	add_entry(FAMILY_LOCAL, host.nodename, "0", 'b');
	assert_int_equal(letter_sent("name-at-login"), 'b');
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_cookie_of_another_host_or_display_is_sent),
		cmocka_unit_test(an_entry_may_be_for_any_host_and_display),
		cmocka_unit_test(a_cookie_is_found_under_the_sessions_name_for_the_host),
		cmocka_unit_test(the_hosts_own_name_comes_first),
	};

	if (!mkdtemp(scratch) || chdir(scratch) != 0 || uname(&host) != 0)
		return 1;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/x11", scratch);
	listener = socket(AF_UNIX, SOCK_STREAM, 0);
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) != 0 || listen(listener, 1) != 0)
		return 1;

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	unlink(address.sun_path);
	rmdir(scratch);
	return failures;
}
