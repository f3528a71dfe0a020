/* A capture's folder within a run's. Failures leave their reason in errno. */
#pragma once

#include "core/frames/spans.h"
#include "recording/flight.h"
#include "recording/format.h"
#include "recording/run_info.h"

struct capture_sources {
	const struct run_info *run;
	const struct flight *flight;
	const struct span_log *spans; /* May be NULL. */
	const char *options_text;
};

/* "captures/3" */
void capture_files_add_folder_name(struct text *text, int number);
/* Saves all files but the image and the observations. After a failure, the files that were finished stay. */
bool capture_files_save(int run_folder, int number, const struct capture_sources *sources);
bool capture_files_save_observations(int run_folder, int number, struct observation_bytes bytes);
bool capture_files_save_image(int run_folder, int number, uint32_t width, uint32_t height, const uint8_t *rgb);
