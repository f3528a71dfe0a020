/* Hotkeys as text: keysym names in any case, joined by +. */
#pragma once

#include "base/hotkey.h"
#include "base/text.h"

/* Overwrites `typed`. On failure, says why in `problem`. */
bool key_names_parse(char *typed, struct hotkey *hotkey, struct text *problem);
/* For a bound hotkey that key_names_parse made. */
void key_names_describe(const struct hotkey *hotkey, struct text *out);
