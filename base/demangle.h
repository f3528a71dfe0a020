/* A symbol's name as a programmer wrote it. Any thread; it does not allocate. */
#pragma once

#include "base/text.h"

/* Adds the function's name as plain text. C++ and Rust are demangled, without parameters, return type or hash. A
 * symbol's version goes, and so does what a compiler appends to a function's parts and copies, such as ".cold". */
void demangle_add(struct text *text, const char *symbol);
