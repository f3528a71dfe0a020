/* What is parsed inside a game. */
#include "tests/fuzz/fuzz.h"

const struct target targets[] = {
	{ "ini", fuzz_ini, .is_json = false },
	{ "environment", fuzz_environment, .is_json = false },
	{ "key_names", fuzz_key_names, .is_json = false },
	{ "control_request", fuzz_control_request, .is_json = false },
	{ "proc", fuzz_proc, .is_json = false },
	{ "sysfs", fuzz_sysfs, .is_json = false },
	{ "image", fuzz_image, .is_json = false },
	{ "font", fuzz_font, .is_json = false },
	{ "text", fuzz_text, .is_json = false },
	{ 0 },
};
