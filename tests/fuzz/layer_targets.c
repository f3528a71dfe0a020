/* The fuzz targets for what the layer parses inside a game. */
#include "tests/fuzz/fuzz.h"

const struct target targets[] = {
	{ "ini", fuzz_ini, NULL },
	{ "environment", fuzz_environment, NULL },
	{ "key_names", fuzz_key_names, NULL },
	{ "control_request", fuzz_control_request, NULL },
	{ "proc", fuzz_proc, NULL },
	{ "sysfs", fuzz_sysfs, NULL },
	{ "image", fuzz_image, mutate_in_place },
	{ "font", fuzz_font, mutate_in_place },
	{ "text", fuzz_text, NULL },
	{ "x11", fuzz_x11, mutate_in_place },
	{ 0 },
};
