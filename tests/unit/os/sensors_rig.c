#include "tests/unit/os/sensors_rig.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"
#include "tests/nvml/stub.h"

struct sensor_reading reading;
char problem[512];
static char scratch[PATH_MAX];
static struct sensor_reader *reader;
static int64_t now_ns;
static int slow_files;

void rig_use_gpu(struct gpu_address address)
{
	static struct sensor_activity activity;

	sensor_reader_destroy(reader);
	reader = sensor_reader_create(".", &address, &activity);
}

int rig_setup(__attribute__((unused)) void **state)
{
	TEXT_COPY_PLAIN(scratch, P_tmpdir "/culprit-test-XXXXXX");
	rig_use_gpu((struct gpu_address){ .has_pci = true, .bus = 3 });
	nvml_stub = (struct nvml_stub){ 0 };
	slow_files = inotify_init1(IN_NONBLOCK);
	return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place)
{
	return remove(path);
}

int rig_teardown(__attribute__((unused)) void **state)
{
	sensor_reader_destroy(reader);
	reader = NULL;
	close(slow_files);
	return nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_folders(const char *path)
{
	char folder[PATH_MAX];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(folder, sizeof(folder), "%.*s", (int)(slash - path), path);
		mkdir(folder, 0700);
	}
}

void put_bytes(const char *path, const void *bytes, size_t count)
{
	make_folders(path);

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, count, file), count);
	assert_int_equal(fclose(file), 0);
}

void put(const char *path, const char *text)
{
	put_bytes(path, text, strlen(text));
}

void put_link(const char *path, const char *target)
{
	make_folders(path);
	assert_int_equal(symlink(target, path), 0);
}

void rig_make_slow(const char *path)
{
	assert_true(inotify_add_watch(slow_files, path, IN_OPEN) >= 0);
}

static int64_t clock_ns(void)
{
	char events[4096];

	if (read(slow_files, events, sizeof(events)) > 0)
		now_ns += NS_PER_S;
	return now_ns;
}

void rig_read(uint32_t wanted)
{
	struct text text = TEXT_ON(problem);

	now_ns += NS_PER_S;
	sensor_reader_read(reader, wanted, clock_ns, &reading, &text);
}

void put_amdgpu(void)
{
	put_link(GPU "/driver", "../../drivers/amdgpu");
	put(GPU "/gpu_busy_percent", "97\n");
	put(GPU "/mem_info_vram_used", "5368709120\n");
	put(GPU "/mem_info_vram_total", "17179869184\n");
	put(HWMON "/temp1_input", "71000\n");
	put(HWMON "/temp2_input", "88000\n");
	put(HWMON "/temp3_input", "511000\n");
	put(HWMON "/power1_input", "182500000\n");
	put(HWMON "/power1_cap", "220000000\n");
	put(HWMON "/freq1_input", "2450000000\n");
	put(HWMON "/freq2_input", "1250000000\n");
}

void put_client(const char *fdinfo)
{
	if (access(GPU "/drm/renderD129", F_OK) != 0) {
		put(GPU "/drm/renderD129/dev", "226:129\n");
		put_link("proc/self/fd/5", "/dev/dri/renderD129");
		put_link("proc/self/fd/6", "/dev/dri/renderD129");
		put_link("proc/self/fd/7", "/dev/dri/renderD128");
		put("proc/self/fdinfo/7", "pos:\t0\ndrm-client-id:\t2\ndrm-resident-vram0:\t999 MiB\n");
	}
	put("proc/self/fdinfo/5", fdinfo);
	put("proc/self/fdinfo/6", fdinfo);
}
