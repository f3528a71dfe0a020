/* A trial in a child process, with CULPRIT=1 and without DISABLE_CULPRIT. What it prints is thrown away. */
#pragma once

#include "base/text.h"
#include "cli/doctor/trial.h"

/* By `program`, or in a copy of this process if that is NULL. False if there was no answer, and then `problem` has a
 * phrase such as "was ended by a signal (Segmentation fault)". */
bool trial_in_child(const char *program, const char *expected_layer, struct trial *trial, struct text *problem);
