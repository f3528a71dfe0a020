/* Keeps the latest observations in memory, encoded, with the saved states that a replay can start from. It gives the
 * bytes of a capture's file, and of the run's own. For the analysis's thread; it opens no file. Every function accepts
 * a NULL log, and then does nothing. */
#pragma once

#include "core/analysis.h"
#include "recording/format.h"
#include "recording/run_info.h"

#define OBSERVATIONS_KEPT_NS (30 * NS_PER_S)
#define OBSERVATIONS_KEPT_BYTES_MAX ((size_t)8 << 20)
#define OBSERVATIONS_FILE_BYTES_MAX ((uint64_t)256 << 20)

struct observation_log;

/* A capture reports at least `kept_ns`, unless that takes more than the bytes allowed. NULL if out of memory.
 * It reads the environment, so call it on the game's thread. */
struct observation_log *observation_log_create(const struct run_info *run, int64_t kept_ns);
void observation_log_destroy(struct observation_log *log);

/* For the analysis's listener `observed`. */
void observation_log_add(struct observation_log *log, struct analysis *analysis, const struct observation *observation);

/* The caller frees what these two give. It is NULL if there is nothing, or no memory. */

/* A whole file, with all that is kept. */
struct observation_bytes observation_log_capture(struct observation_log *log);
/* What the run's file lacks so far. The file begins with all that is kept at the first call that `is_wanted`. It ends
 * for good when it is no longer wanted, at its size limit, or if the calls were too far apart. The last two log a line.
 */
struct observation_bytes observation_log_next(struct observation_log *log, bool is_wanted);
