#include "os/threads/proc_text.h"

#include <string.h>

#include "base/macros.h"

/* Counted from the state, which follows the name. */
#define STAT_FAULTS 7
#define STAT_MAJOR_FAULTS 9
#define STAT_PROCESSOR 36

/* Decimal, or hexadecimal after "0x". These are read hundreds of times a second, and strtoull costs several times more.
 */
static bool take_number(const char **cursor, uint64_t *number)
{
	const char *at = *cursor;

	while (*at == ' ' || *at == '\t')
		at++;

	bool is_hex = at[0] == '0' && at[1] == 'x';
	const char *first = at += 2 * is_hex;

	for (*number = 0; (*at >= '0' && *at <= '9') || (is_hex && *at >= 'a' && *at <= 'f'); at++)
		*number = *number * (is_hex ? 16 : 10) + (*at <= '9' ? *at - '0' : *at - 'a' + 10);
	*cursor = at;
	return at != first;
}

bool proc_parse_schedstat(const char *text, struct schedstat *schedstat)
{
	uint64_t cpu_ns, delay_ns, turns;

	if (!take_number(&text, &cpu_ns) || !take_number(&text, &delay_ns) || !take_number(&text, &turns))
		return false;
	*schedstat = (struct schedstat){ (int64_t)cpu_ns, (int64_t)delay_ns, turns };
	return true;
}

bool proc_parse_stat(const char *text, struct task_stat *stat)
{
	/* The name may hold anything, brackets and spaces too. */
	const char *open = strchr(text, '('), *close = strrchr(text, ')');
	uint64_t processor = 0;

	if (!open || !close || close < open)
		return false;
	*stat = (struct task_stat){ 0 };
	memcpy(stat->name, open + 1, MIN((size_t)(close - open - 1), sizeof(stat->name) - 1));
	text = close;
	for (int field = 0; field <= STAT_PROCESSOR; field++) {
		uint64_t *wanted = field == STAT_FAULTS         ? &stat->faults
		                   : field == STAT_MAJOR_FAULTS ? &stat->major_faults
		                   : field == STAT_PROCESSOR    ? &processor
		                                                : NULL;

		text = strchr(text, ' ');
		if (!text)
			return false;
		text++;
		if (wanted && !take_number(&text, wanted))
			return false;
	}
	stat->processor = (int)processor;
	return true;
}

bool proc_parse_syscall(const char *text, struct syscall_state *state)
{
	uint64_t words[9];
	size_t count = 0;

	*state = (struct syscall_state){ .number = SYSCALL_RUNNING };
	if (strncmp(text, "running", strlen("running")) == 0)
		return true;
	if (text[0] == '-') {
		state->number = SYSCALL_NONE;
		text++;
		while (count < 3 && take_number(&text, &words[count]))
			count++;
		state->stack = count == 3 ? words[1] : 0;
		state->code = count == 3 ? words[2] : 0;
		return true;
	}
	while (count < COUNT_OF(words) && take_number(&text, &words[count]))
		count++;
	if (count < COUNT_OF(words))
		return false;
	state->number = (long)words[0];
	for (size_t i = 0; i < COUNT_OF(state->arguments); i++)
		state->arguments[i] = words[1 + i];
	state->stack = words[7];
	state->code = words[8];
	return true;
}

bool proc_parse_labelled(const char *text, const char *label, uint64_t *number)
{
	text = strstr(text, label);
	if (!text)
		return false;
	text += strlen(label);
	return take_number(&text, number);
}

bool proc_parse_io(const char *text, struct kernel_counts *counts)
{
	return proc_parse_labelled(text, "rchar:", &counts->read_bytes) &&
	       proc_parse_labelled(text, "wchar:", &counts->written_bytes) &&
	       proc_parse_labelled(text, "syscr:", &counts->reads) &&
	       proc_parse_labelled(text, "syscw:", &counts->writes) &&
	       proc_parse_labelled(text, "read_bytes:", &counts->disk_read_bytes) &&
	       proc_parse_labelled(text, "\nwrite_bytes:", &counts->disk_written_bytes);
}

bool proc_parse_busy(const char *text, uint64_t *ticks)
{
	uint64_t user, nice, system;

	if (strncmp(text, "cpu ", strlen("cpu ")) != 0)
		return false;
	text += strlen("cpu ");
	if (!take_number(&text, &user) || !take_number(&text, &nice) || !take_number(&text, &system))
		return false;
	*ticks = user + nice + system;
	return true;
}
