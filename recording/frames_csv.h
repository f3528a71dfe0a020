/* Writes frames.csv, in the layout of MangoHud that other tools read. Failures leave their reason in errno. */
#pragma once

#include "recording/machine.h"
#include "recording/outfile.h"
#include "recording/recording.h"

/* Makes FRAMES_FILE in the folder, with its three heading lines. The caller closes it, also after a failure. */
bool frames_csv_create(struct outfile *file, int folder, const struct run_info *run, const struct machine *machine);
/* Whatever happens, the file ends with a whole row. */
bool frames_csv_add(struct outfile *file, const struct frame_record *frames, size_t count);

/* The set of those that have a column. */
uint32_t frames_csv_sensors(void);
