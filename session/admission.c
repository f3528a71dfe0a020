#include "session/admission.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/log.h"
#include "config/exclusion.h"
#include "config/load.h"
#include "os/process.h"
#include "recording/format.h"
#include "recording/write/notify.h"
#include "session/imports.h"
#include "session/oom_report.h"

/* Read once for each process. */
static struct {
	char name[NAME_MAX + 1];
	bool is_windows, is_disabled;
	struct name_list deny, allow;
} process;

static void ignore(const char *problem)
{
	(void)problem;
}

/* Logs nothing. An admitted program reads its options again, and any problems are logged then. */
static void read_lists(void)
{
	struct config *config = malloc(sizeof(*config));

	log_divert(ignore);

	struct config_source *source = config ? config_source_create(process.name) : NULL;

	if (source) {
		config_load(source, config);
		process.deny = config->deny;
		process.allow = config->allow;
	}
	log_divert(NULL);
	config_source_destroy(source);
	free(config);
}

static void prepare(void)
{
	const char *disabled = secure_getenv("DISABLE_CULPRIT");

	log_as_guest();
	process.is_disabled = disabled && *disabled;
	if (process.is_disabled)
		return;
	process.is_disabled = !imports_bind_to_libc();
	if (process.is_disabled) {
		log_problem("the overlay is off: its calls cannot be kept from preloaded libraries");
		return;
	}
	process_game_name(process.name, sizeof(process.name));
	process.is_windows = process_is_wine();
	if (!getauxval(AT_SECURE))
		read_lists();
	/* After a failed allocation the deny list may be incomplete, and this program may belong on it. */
	process.is_disabled = oom_report_is_pending();
	if (process.is_disabled)
		log_problem("the overlay is off: out of memory");
}

bool admission_grants(const char *engine)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static atomic_flag has_reported = ATOMIC_FLAG_INIT;

	pthread_once(&once, prepare);
	if (process.is_disabled)
		return false;

	const char *reason =
		exclusion_reason(&(struct program){ process.name, process.is_windows, engine }, &process.deny, &process.allow);
	const char *notify_path = secure_getenv(RECORDING_NOTIFY_VARIABLE);

	/* The environment comes from a user with fewer rights, who could make Culprit write files with the program's. */
	if (!reason && getauxval(AT_SECURE)) {
		if (!atomic_flag_test_and_set(&has_reported))
			log_problem("the overlay is off: %s is setuid, setgid or has file capabilities", process.name);
		return false;
	}
	if (reason && notify_path && !atomic_flag_test_and_set(&has_reported))
		notify_left_alone(notify_path, process.name, reason);
	return !reason;
}
