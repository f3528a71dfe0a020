#include "cli/trace/trace_output.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "cli/redact.h"

#define DUMP_FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
/* In nanoseconds, as Perfetto counts, this still fits 64 bits. */
#define SECONDS_MAX 1e9

int64_t trace_us(double seconds)
{
	return llround(fmin(fmax(seconds, 0), SECONDS_MAX) * 1e6);
}

/* Plain text has no control characters, so only the quote and the backslash need escaping. */
static void put_string(FILE *stream, const char *string)
{
	char buffer[2048], plain[1024];
	struct text redacted = TEXT_ON(buffer);

	redact_add(&redacted, string);
	TEXT_COPY_PLAIN(plain, buffer);
	fputc('"', stream);
	for (const char *byte = plain; *byte; byte++) {
		if (*byte == '"' || *byte == '\\')
			fputc('\\', stream);
		fputc(*byte, stream);
	}
	fputc('"', stream);
}

static void open_event(FILE *stream, char phase, struct track track, const char *name)
{
	fprintf(stream, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%" PRId32 ",\"name\":", phase, track.group, track.id);
	put_string(stream, name);
}

static void close_event(FILE *stream, const json_t *arguments)
{
	if (arguments) {
		fputs(",\"args\":", stream);
		redact_print(arguments, stream, DUMP_FLAGS);
	}
	fputc('}', stream);
}

static void put_name(FILE *stream, const char *kind, struct track track, const char *name)
{
	open_event(stream, 'M', track, kind);
	fputs(",\"args\":{\"name\":", stream);
	put_string(stream, name);
	fputs("}}", stream);
}

void trace_begin(FILE *stream, const char *game)
{
	/* The first event is written here, so that every other can start with a comma. */
	fprintf(stream,
	        "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"
	        "{\"ph\":\"M\",\"pid\":%d,\"tid\":0,\"name\":\"process_name\",\"args\":{\"name\":\"GPU\"}}",
	        GROUP_GPU);
	put_name(stream, "process_name", (struct track){ GROUP_RUN, 0 }, game);
	put_name(stream, "process_name", (struct track){ GROUP_THREADS, 0 }, "Threads");
}

void trace_end(FILE *stream)
{
	fputs("\n]}\n", stream);
}

void trace_name_track(FILE *stream, struct track track, const char *name)
{
	put_name(stream, "thread_name", track, name);
}

void trace_slice(FILE *stream, struct track track, const char *name, int64_t from_us, int64_t to_us,
                 const json_t *arguments)
{
	open_event(stream, 'X', track, name);
	fprintf(stream, ",\"ts\":%" PRId64 ",\"dur\":%" PRId64, from_us, to_us - from_us);
	close_event(stream, arguments);
}

void trace_async_slice(FILE *stream, struct track track, const char *name, int64_t from_us, int64_t to_us, uint64_t id)
{
	for (const char *phase = "be"; *phase; phase++) {
		open_event(stream, *phase, track, name);
		fprintf(stream, ",\"cat\":\"overlap\",\"id\":%" PRIu64 ",\"ts\":%" PRId64 "}", id,
		        *phase == 'b' ? from_us : to_us);
	}
}

void trace_instant(FILE *stream, struct track track, const char *name, int64_t at_us, const json_t *arguments)
{
	open_event(stream, 'I', track, name);
	fprintf(stream, ",\"s\":\"t\",\"ts\":%" PRId64, at_us);
	close_event(stream, arguments);
}

void trace_reading(FILE *stream, enum trace_group group, const char *name, const char *unit, int64_t at_us,
                   double value, int digits)
{
	open_event(stream, 'C', (struct track){ group, 0 }, name);
	fprintf(stream, ",\"ts\":%" PRId64 ",\"args\":{", at_us);
	put_string(stream, unit);
	fprintf(stream, ":%.*g}}", digits, value);
}

void trace_frame(FILE *stream, struct track track, uint64_t number, int64_t from_us, int64_t to_us)
{
	fprintf(stream,
	        ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRId32 ",\"name\":\"frame\",\"ts\":%" PRId64 ",\"dur\":%" PRId64
	        ",\"args\":{\"frame\":%" PRIu64 "}}",
	        track.group, track.id, from_us, to_us - from_us, number);
}

void trace_counter(FILE *stream, const char *name, int64_t at_us, int64_t value_us)
{
	fprintf(stream,
	        ",\n{\"ph\":\"C\",\"pid\":%d,\"name\":\"%s\",\"ts\":%" PRId64 ",\"args\":{\"ms\":%" PRId64 ".%03" PRId64
	        "}}",
	        GROUP_RUN, name, at_us, value_us / 1000, value_us % 1000);
}
