/* The run as a whole. It begins at the first present, lasts until the process ends, and has five threads:
 *
 *   analyzer  looks at the game's threads, drains the hooks' rings and judges frames; never blocks
 *   writer   writes the recording and reloads the ini file; may block on the disk
 *   painter  paints the HUD, and makes all of our driver calls that are not inside one of the game's
 *   keys     listens for hotkeys and focus; may block on the X server
 *   control  answers `culprit ctl` */
#pragma once

#include "layer/objects.h"

enum request {
	REQUEST_FLUSH = 1 << 0, /* A device that has presented is being destroyed. */
	REQUEST_DEVICE_LOST = 1 << 1,
	REQUEST_EXIT = 1 << 2,
	REQUEST_FOCUS_LOST = 1 << 3,
	REQUEST_CRASH = 1 << 4,
	REQUEST_RECORD_START = 1 << 5,
	REQUEST_RECORD_STOP = 1 << 6,
	REQUEST_RECORD_TOGGLE = 1 << 7,
	REQUEST_CAPTURE = 1 << 8,
	REQUEST_SEGMENT = 1 << 9,
	REQUEST_STATUS = 1 << 10,
};

/* These are answered only once every frame so far has been judged. */
#define REQUESTS_FOR_ALL_FRAMES \
	(REQUEST_FLUSH | REQUEST_DEVICE_LOST | REQUEST_EXIT | REQUEST_CRASH | REQUEST_RECORD_STOP | REQUEST_CAPTURE | \
	 REQUEST_SEGMENT)

/* At each vkCreateInstance that is admitted. Reads the options the first time. False if the layer is to do nothing. */
bool session_prepare(void);

/* At a device's first present: the first before it is timed, the second after. Only the first device's count. */
void session_open(void);
void session_start(const struct device *device);

/* Any thread. Has the run end before the exit handlers that have been added so far. Each call takes memory for good. */
void session_go_first_at_exit(void);

/* The analyzer. Whether a fatal signal is to write the summary. */
void session_handle_crashes(bool handles);

/* Any thread. Waits, for a second at most, until the request has reached the files: the process may end next. */
void session_ask(enum request request);
