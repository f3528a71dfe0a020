#include "recording/frames_csv.h"

#include <inttypes.h>
#include <string.h>

#include "recording/layout.h"

#define SYSTEM_COLUMNS "os,cpu,gpu,ram,kernel,driver,cpuscheduler"
#define SENSOR_COLUMNS \
	"cpu_load,cpu_power,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,gpu_vram_used,gpu_power,ram_used," \
	"swap_used,process_rss,cpu_mhz,"
#define SENSOR_CELLS ",,,,,,,,,,,,,"
#define ROW_BYTES_MAX 192

/* The other tools split at every comma and know no quoting, so separators and quotes are replaced. An apostrophe keeps
 * a spreadsheet from running a formula, and mangoplot from taking a name for its column. */
static void add_name(struct text *csv, const char *name, const char *after)
{
	char plain[RUN_NAME_BYTES];

	TEXT_COPY_PLAIN(plain, name);

	const char *rest = plain + strspn(plain, " ,;");

	if (strspn(rest, "=+-@") > 0 || strcmp(rest, "fps") == 0)
		text_add(csv, "'");
	while (*rest) {
		size_t harmless = strcspn(rest, ",;\"");

		text_add_bytes(csv, rest, harmless);
		rest += harmless;
		if (*rest == '"') {
			text_add(csv, "'");
			rest++;
		} else if (*rest) {
			text_add(csv, " ");
			rest += strspn(rest, " ,;");
		}
	}
	text_add(csv, after);
}

bool frames_csv_create(struct outfile *file, int folder, const struct run_info *run, const struct machine *machine)
{
	char buffer[2048];
	struct text csv = TEXT_ON(buffer);

	text_add(&csv, SYSTEM_COLUMNS "\n");
	add_name(&csv, machine->os, ",");
	add_name(&csv, machine->cpu, ",");
	add_name(&csv, run->gpu, ",");
	text_format(&csv, "%" PRIu64 ",", machine->ram_bytes / 1024);
	add_name(&csv, machine->kernel, ",");
	add_name(&csv, run->driver, ",");
	add_name(&csv, machine->governor, "\n");
	text_add(&csv, "fps,frametime," SENSOR_COLUMNS "elapsed,frame,MsGPUBusy,cause\n");
	return outfile_create(file, folder, FRAMES_FILE) && outfile_flush(file, &csv);
}

static void add_row(struct text *csv, const struct frame_record *frame)
{
	/* No reader takes a frame of no length. */
	double ms = ns_to_ms(MAX(frame->length_ns, NS_PER_US)), fps = 1000 / ms;

	text_format(csv, "%.*f,%.4f," SENSOR_CELLS "%" PRId64 ",%" PRIu64 ",", fps < 1 ? 8 : 3, fps, ms, frame->t_ns,
	            frame->frame);
	if (frame->gpu_ns >= 0)
		text_format(csv, "%.4f", ns_to_ms(frame->gpu_ns));
	text_format(csv, ",%s\n", frame->slow ? cause_name(frame->cause) : "");
}

bool frames_csv_add(struct outfile *file, const struct frame_record *frames, size_t count)
{
	char buffer[8192];
	struct text csv = TEXT_ON(buffer);

	for (size_t i = 0; i < count; i++) {
		add_row(&csv, &frames[i]);
		if (csv.capacity - csv.length < ROW_BYTES_MAX && !outfile_flush(file, &csv))
			return false;
	}
	return outfile_flush(file, &csv);
}
