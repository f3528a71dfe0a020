/* The game's own GPU use, from the DRM fdinfo of its descriptors. /proc/self always means the game's first thread, so
 * these are the game's descriptors even on a thread with a private table. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "os/sensors/source.h"
#include "os/threads/tasks.h"

#define DESCRIPTORS_MAX 32
/* A game under Wine may have thousands of descriptors, so they are not searched at every read. */
#define SEARCH_EVERY_NS (10 * NS_PER_S)

/* The names that drivers give to their graphics and compute engines. The GPU's load is that of the busiest engine. */
static const struct {
	const char *name;
	bool counts_cycles;
} engines[] = {
	{ "gfx", false },      { "render", false },  { "compute", false }, { "gpu", false },
	{ "fragment", false }, { "panthor", false }, { "rcs", true },      { "ccs", true },
};

/* In order of preference: a card's VRAM, and then the RAM that an integrated GPU uses. */
static const char *const memory_keys[] = {
	"drm-resident-vram0", "drm-resident-vram",    "drm-memory-vram",   "drm-resident-local0", "drm-total-local0",
	"drm-resident-gtt",   "drm-resident-system0", "drm-total-system0", "drm-resident-memory",
};

struct client {
	double id;
	double busy[COUNT_OF(engines)], cycles[COUNT_OF(engines)];
};

struct clients {
	struct client at[DESCRIPTORS_MAX];
	size_t count;
};

struct fdinfo {
	struct sensor_path links, nodes;
	int32_t descriptors[DESCRIPTORS_MAX];
	size_t descriptor_count;
	int64_t unsearched_ns;
	struct clients before;
};

/* The sums of one read. Each is NAN until some client reports a value. */
struct usage {
	struct clients clients;
	double shares[COUNT_OF(engines)];
	double bytes, evicted_bytes;
};

/* Returns the value on the line for this key and engine, with sizes in bytes. Returns NAN if there is no such line. */
static double value_of(const char *text, const char *key, const char *engine)
{
	struct sensor_path label = sensor_path("\n%s%s:", key, engine);
	const char *line = strstr(text, label.text);
	char *unit;

	if (!line)
		return NAN;
	line += strlen(label.text);

	double value = (double)strtoull(line, &unit, 10);

	if (unit == line)
		return NAN;
	return value * (strncmp(unit, " KiB", 4) == 0 ? 1 << 10 : strncmp(unit, " MiB", 4) == 0 ? 1 << 20 : 1);
}

static void add_if_known(double *sum, double value)
{
	if (!isnan(value))
		*sum = fmax(*sum, 0) + value;
}

static const struct client *find_client(const struct clients *clients, double id)
{
	for (size_t i = 0; i < clients->count; i++)
		if (clients->at[i].id == id)
			return &clients->at[i];
	return NULL;
}

static void add_engines(struct usage *usage, struct client *client, const struct client *before, const char *text,
                        int64_t since_ns)
{
	for (size_t i = 0; i < COUNT_OF(engines); i++) {
		const char *name = engines[i].name;

		client->busy[i] = value_of(text, engines[i].counts_cycles ? "drm-cycles-" : "drm-engine-", name);
		client->cycles[i] = value_of(text, "drm-total-cycles-", name);
		if (!before || isnan(client->busy[i]))
			continue;
		/* A counter may go down. The kernel's rule is to keep the higher value until the counter catches up. */
		client->busy[i] = fmax(client->busy[i], before->busy[i]);

		double span = engines[i].counts_cycles ? client->cycles[i] - before->cycles[i] : (double)since_ns;
		double capacity = fmax(value_of(text, "drm-engine-capacity-", name), 1);
		/* amdgpu names an engine only once it has been used. */
		double busy = client->busy[i] - fmax(before->busy[i], 0);

		if (span > 0)
			add_if_known(&usage->shares[i], busy / span / capacity);
	}
}

/* Duplicated descriptors have the same client id, and count once. */
static void add_client(struct usage *usage, const struct clients *before, const char *text, int64_t since_ns)
{
	double id = value_of(text, "drm-client-id", ""), bytes = NAN;

	if (isnan(id) || find_client(&usage->clients, id))
		return;

	struct client *client = &usage->clients.at[usage->clients.count++];

	client->id = id;
	add_engines(usage, client, since_ns ? find_client(before, id) : NULL, text, since_ns);
	for (size_t i = 0; i < COUNT_OF(memory_keys) && isnan(bytes); i++)
		bytes = value_of(text, memory_keys[i], "");
	add_if_known(&usage->bytes, bytes);

	/* Newer kernels leave out of amd-evicted-vram any buffer that is allowed in GTT too, as all of RADV's are. */
	double missing_bytes = value_of(text, "amd-requested-vram", "") - bytes;

	add_if_known(&usage->evicted_bytes, missing_bytes < 0 ? 0 : missing_bytes);
}

/* Checks the descriptor's link, since reading another GPU's fdinfo would call into that GPU's driver. */
static bool is_of_gpu(const struct fdinfo *fdinfo, int32_t descriptor)
{
	struct sensor_path node = sensor_link_name(fdinfo->links.text, sensor_path("%d", descriptor).text);

	return (text_starts_with(node.text, "renderD") || text_starts_with(node.text, "card")) &&
	       sensor_file_exists(fdinfo->nodes.text, node.text);
}

static bool add_if_of_gpu(void *context, int32_t descriptor)
{
	struct fdinfo *fdinfo = context;

	if (is_of_gpu(fdinfo, descriptor))
		fdinfo->descriptors[fdinfo->descriptor_count++] = descriptor;
	return fdinfo->descriptor_count < DESCRIPTORS_MAX;
}

static void find_descriptors(struct source *source, int64_t since_ns)
{
	struct fdinfo *fdinfo = source->state;
	bool is_stale = !since_ns || fdinfo->unsearched_ns + since_ns >= SEARCH_EVERY_NS;

	for (size_t i = 0; i < fdinfo->descriptor_count && !is_stale; i++)
		is_stale = !is_of_gpu(fdinfo, fdinfo->descriptors[i]);
	fdinfo->unsearched_ns = is_stale ? 0 : fdinfo->unsearched_ns + since_ns;
	if (is_stale) {
		fdinfo->descriptor_count = 0;
		tasks_list(fdinfo->links.text, add_if_of_gpu, fdinfo);
	}
}

static int read_fdinfo(struct source *source, int64_t since_ns, struct sensors *sensors)
{
	struct fdinfo *fdinfo = source->state;
	struct usage usage = { .bytes = NAN, .evicted_bytes = NAN };
	double load = NAN;

	for (size_t i = 0; i < COUNT_OF(engines); i++)
		usage.shares[i] = NAN;
	for (size_t i = 0; i < fdinfo->descriptor_count; i++) {
		char text[4096];

		if (sensor_file_read(source->path.text, sensor_path("%d", fdinfo->descriptors[i]).text, text, sizeof(text),
		                     NULL) == 0)
			add_client(&usage, &fdinfo->before, text, since_ns);
	}
	fdinfo->before = usage.clients;
	for (size_t i = 0; i < COUNT_OF(engines); i++)
		load = fmax(load, usage.shares[i]);
	sensors_set(sensors, SENSOR_GPU_LOAD, load > 1 ? 100 : 100 * load);
	sensors_set(sensors, SENSOR_GPU_VRAM_USED, usage.bytes * GIB_PER_BYTE);
	sensors_set(sensors, SENSOR_GPU_VRAM_EVICTED, usage.evicted_bytes * GIB_PER_BYTE);
	return isnan(load) ? EAGAIN : 0;
}

void fdinfo_offer(struct sources *sources, uint32_t gives)
{
	struct fdinfo *fdinfo = calloc(1, sizeof(*fdinfo));
	struct source source = {
		.gives = gives,
		.read = read_fdinfo,
		.prepare = find_descriptors,
		.path = sensor_path("%s/proc/self/fdinfo", sources->root),
		.asks_gpu = true,
		.is_of_game = true,
		.state = fdinfo,
	};

	if (!fdinfo)
		return;
	fdinfo->links = sensor_path("%s/proc/self/fd", sources->root);
	fdinfo->nodes = sensor_path("%s/drm", sources->gpu.text);
	sources_offer(sources, source);
}
