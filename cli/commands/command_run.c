#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands/child.h"
#include "cli/commands/command.h"
#include "cli/commands/environment.h"
#include "cli/model/ending.h"
#include "cli/report.h"
#include "cli/text/shell.h"
#include "cli/text/text_page.h"
#include "config/describe.h"
#include "recording/format.h"

struct launch {
	bool layer_found;
	bool uses_zink;
	bool ran_out_of_memory;
	struct child_end end;
};

static bool take_option(void *target, const char *assignment)
{
	struct launch *launch = target;
	struct text problem = EMPTY_TEXT(LOG_LINE_BYTES);

	text_add(&problem, "-o: ");
	if (!config_check(assignment, &problem))
		command_refuse(problem.data, NULL);
	launch->ran_out_of_memory |= !environment_add_option(assignment);
	return true;
}

/* Creates the file to which the layer writes each run's summary, and names it in the environment. Logs the reason and
 * returns -1 on failure. */
static int create_notify_file(char path[PATH_MAX])
{
	const char *folder = getenv("TMPDIR");

	/* A relative path would break under a launcher that changes directory. */
	if (!folder || folder[0] != '/')
		folder = P_tmpdir;
	text_print(path, PATH_MAX, "%s/culprit-XXXXXX", folder);

	int file = mkostemp(path, O_CLOEXEC);

	if (file >= 0 && setenv(RECORDING_NOTIFY_VARIABLE, path, 1) == 0)
		return file;
	log_problem("cannot make a file in %s (%s), so no summary will follow; use `culprit report`", folder,
	            strerror(errno));
	if (file >= 0) {
		unlink(path);
		close(file);
	}
	return -1;
}

static bool read_slot(int notify_file, struct notify_slot *slot)
{
	bool is_whole = read(notify_file, slot, sizeof(*slot)) == (ssize_t)sizeof(*slot);

	slot->program[sizeof(slot->program) - 1] = '\0';
	slot->left_alone[sizeof(slot->left_alone) - 1] = '\0';
	slot->folder[sizeof(slot->folder) - 1] = '\0';
	slot->start[sizeof(slot->start) - 1] = '\0';
	slot->summary[sizeof(slot->summary) - 1] = '\0';
	return is_whole;
}

static void print_run(const struct notify_slot *slot, const struct child_end *end)
{
	struct text problem = EMPTY_TEXT(LOG_LINE_BYTES);
	struct run_summary *summary = run_summary_create_notified(slot, &problem);
	const char *folder = problem.length > 0 ? "" : slot->folder;

	if (problem.length > 0)
		log_problem("%s", problem.data);
	/* The exit status is the game's only if the child was the game itself, and not a launcher. */
	if (summary && summary->run.pid == end->pid)
		ending_record(summary, folder, end->wait_status);
	if (summary)
		report_print_brief(stderr, summary, folder);
	run_summary_destroy(summary);
}

/* Lists the programs that the layer excluded. Consecutive processes of one program are listed once. */
static void explain_excluded(int notify_file)
{
	static struct notify_slot slot;
	struct page page = page_on(stderr);
	char last[sizeof(slot.program)] = "";

	lseek(notify_file, 0, SEEK_SET);
	while (read_slot(notify_file, &slot)) {
		char line[PARAGRAPH_BYTES];

		if (strcmp(slot.program, last) == 0)
			continue;
		memcpy(last, slot.program, sizeof(last));
		TEXT_PRINT(line, "%s %s, so it was left alone. To take it all the same, add -o allow=%s.", slot.program,
		           slot.left_alone, shell_word(slot.program).text);
		page_item(&page, 2, "-", 2, PLAIN(line));
	}
}

static void explain_no_frames(int notify_file, const struct launch *launch)
{
	struct page page = page_on(stderr);

	log_problem("no frame was presented through the layer, so there is no summary.");
	if (getenv("DISABLE_CULPRIT")) {
		page_paragraph(&page, 2, "DISABLE_CULPRIT is set, which turns the layer off.");
		return;
	}
	if (!launch->layer_found)
		page_item(&page, 2, "-", 2,
		          "The layer was not found in ../share/vulkan, seen from this program; that path must hold no colon.");
	/* Wine's own programs are excluded in every run, so the reasons below may still apply. */
	explain_excluded(notify_file);
	page_item(&page, 2, "-", 2,
	          launch->uses_zink
	              ? "Zink may be missing or unable to use this GPU. `culprit run --gl -- glxinfo -B` names "
	                "it as the renderer where it works."
	              : "The program may not draw with Vulkan. OpenGL games can, through Zink: add --gl.");
	page_item(&page, 2, "-", 2,
	          "It may have passed the game to a launcher that was running already, or left it in the background. In "
	          "Steam, use the launch option CULPRIT=1 %command%.");
	page_item(&page, 2, "-", 2,
	          "It may be a 32-bit or sandboxed program that cannot load this layer. `culprit doctor` checks each word "
	          "size, and VK_LOADER_DEBUG=layer shows what was loaded.");
}

static void print_runs(int notify_file, const struct launch *launch)
{
	static struct notify_slot slot;
	size_t runs = 0;

	while (read_slot(notify_file, &slot)) {
		if (!slot.program[0]) {
			print_run(&slot, &launch->end);
			runs++;
		}
	}
	if (runs == 0)
		explain_no_frames(notify_file, launch);
}

static int run(int argc, char **argv)
{
	char notify_path[PATH_MAX];
	struct launch launch = { 0 };
	char **program = command_parse(&command_run, argc, argv, &launch);

	if (!program[0])
		command_refuse("the command to run is missing", NULL);
	if (launch.ran_out_of_memory || (launch.uses_zink && !environment_enable_zink()) ||
	    !environment_enable_layer(&launch.layer_found)) {
		log_problem("out of memory");
		return STATUS_FAILED;
	}

	int notify_file = create_notify_file(notify_path);

	launch.end = child_run(program);
	if (notify_file >= 0) {
		unlink(notify_path);
		if (launch.end.started)
			print_runs(notify_file, &launch);
		close(notify_file);
	}
	child_exit_alike(launch.end);
}

static const struct flag flags[] = {
	{ "option", "KEY=VALUE", "Set an option for this run, as in -o mode=full. `culprit config` lists them",
	  .letter = 'o', .completes = COMPLETES_OPTION, .take = take_option },
	{ "gl", NULL, "Run an OpenGL game, through Mesa's Zink", FLAG_STORES(struct launch, uses_zink) },
	{ 0 },
};

const struct command command_run = {
	.name = "run",
	.usage = "[--gl] [-o KEY=VALUE]... -- COMMAND...",
	.summary = "Run a game under the overlay, and print its summary",
	.description = { "Runs COMMAND under the overlay, prints the summary of each run that it made on stderr, and exits "
	                 "as it did." },
	.groups = { { .flags = flags } },
	.operands_max = INT_MAX,
	.completes = COMPLETES_PROGRAM,
	.run = run,
};
