/* Runs a trial in a child process, with CULPRIT=1 and without DISABLE_CULPRIT. The child's messages are discarded. */
#pragma once

#include "base/text.h"
#include "cli/doctor/trial.h"

/* Runs `program`, or a fork of this process if `program` is NULL. Returns false if the child gave no result, and then
 * adds to `problem` a phrase such as "was ended by a signal (Segmentation fault)". */
bool trial_in_child(const char *program, const char *expected_layer, struct trial *trial, struct text *problem);
