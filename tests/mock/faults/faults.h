/* Makes one of Culprit's calls to Vulkan or to the C library fail; see docs/mock.md. This library is linked into the
 * game, ahead of the C library. It is also a layer that lies directly below Culprit. */
#pragma once

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

/* Call this first. It loads Culprit's library, to learn its addresses. */
EXPORTED void faults_start(const char *library);
EXPORTED bool faults_have_begun(void);
EXPORTED bool faults_lost_the_device(void);
/* How many lines Culprit has written to stderr. */
EXPORTED unsigned faults_lines(void);
/* How many submits have reached the driver, the game's and Culprit's. */
EXPORTED unsigned faults_submits(void);
EXPORTED unsigned faults_presents(void);

/* Internal to this library. Returns true if this call of `function`, from `caller`, must fail. A NULL caller stands for
 * Culprit. */
bool site_fails(const char *function, const void *caller);
#define FAILS(function) site_fails(function, __builtin_return_address(0))
