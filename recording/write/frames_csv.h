/* Writes frames.csv, in the layout of MangoHud that other tools read. Failures leave their reason in errno. */
#pragma once

#include "core/findings.h"
#include "recording/run_info.h"
#include "recording/write/outfile.h"
#include "recording/write/system_info.h"

#define FRAMES_CSV_HEADING_BYTES 2048
#define FRAMES_CSV_ROW_BYTES 1472

/* Makes FRAMES_FILE in the folder, with its three heading lines. The caller closes it, also after a failure. */
bool frames_csv_create(struct outfile *file, int folder, const struct run_info *run, const struct machine *machine);
/* Whatever happens, the file ends with a whole row. */
bool frames_csv_add(struct outfile *file, const struct frame_record *frames, size_t count);

/* The same as text. The second returns how many frames there was room for. */
void frames_csv_add_heading(struct text *csv, const struct run_info *run, const struct machine *machine);
size_t frames_csv_add_rows(struct text *csv, const struct frame_record *frames, size_t count);

/* The set of sensors that have a column, and of those among them that MangoHud's logs have too. */
uint32_t frames_csv_sensors(void);
uint32_t frames_csv_mangohud_sensors(void);
