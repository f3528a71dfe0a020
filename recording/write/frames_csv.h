/* Writes frames.csv in MangoHud's layout, which other tools read. Failures leave their reason in errno. */
#pragma once

#include "core/findings.h"
#include "recording/run_info.h"
#include "recording/write/outfile.h"
#include "recording/write/system_info.h"

#define FRAMES_CSV_HEADING_BYTES 2048
#define FRAMES_CSV_ROW_BYTES 1472

/* Makes FRAMES_FILE in the folder, with its three heading lines. The caller closes it, also after a failure. */
bool frames_csv_create(struct outfile *file, int folder, const struct run_info *run, const struct machine *machine);
/* The file ends with a whole row, even after a failure. */
bool frames_csv_add(struct outfile *file, const struct frame_record *frames, size_t count);

/* These add the same lines to a text. frames_csv_add_rows returns the number of frames that fitted. */
void frames_csv_add_heading(struct text *csv, const struct run_info *run, const struct machine *machine);
size_t frames_csv_add_rows(struct text *csv, const struct frame_record *frames, size_t count);

/* Return the SENSOR_BITs of all sensors with a column, and of only the sensors that MangoHud's logs have too. */
uint32_t frames_csv_sensors(void);
uint32_t frames_csv_mangohud_sensors(void);
