/* What is known of a run when it starts. */
#pragma once

#include <stdint.h>
#include <time.h>

#define RUN_NAME_BYTES 256

/* Strings are plain UTF-8, and empty where unknown. */
struct run_info {
	char game[RUN_NAME_BYTES];
	char app[RUN_NAME_BYTES];
	char engine[RUN_NAME_BYTES];
	char gpu[RUN_NAME_BYTES];
	char driver[RUN_NAME_BYTES];
	int32_t pid;
	time_t started;
};
