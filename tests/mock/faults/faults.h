/* Makes one of Culprit's calls fail, be it of Vulkan or of the C library; see docs/mock.md.
 * The library is linked into the game, ahead of the C library, and is also a layer that lies directly below Culprit. */
#pragma once

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* Before anything else. Loads Culprit's library, to learn its addresses. */
EXPORTED void faults_start(const char *library);
EXPORTED bool faults_have_begun(void);
EXPORTED bool faults_lost_the_device(void);
/* How many lines Culprit has written to stderr. */
EXPORTED unsigned faults_lines(void);
/* How many submits have reached the driver, the game's and Culprit's. */
EXPORTED unsigned faults_submits(void);
EXPORTED unsigned faults_presents(void);

/* For the library's own files: whether this call of `function`, from `caller`, is to fail. A NULL caller is
 * taken to be Culprit. */
bool site_fails(const char *function, const void *caller);
#define FAILS(function) site_fails(function, __builtin_return_address(0))
