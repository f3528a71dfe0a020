/* Demangles symbol names. Any thread may call it; it does not allocate. */
#pragma once

#include "base/text.h"

/* Appends the function's name as plain text. C++ and Rust names are demangled, without parameters, return type or hash.
 * The symbol version and compiler suffixes such as ".cold" are removed. */
void demangle_add(struct text *text, const char *symbol);
