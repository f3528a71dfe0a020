/* A function's name for the HUD, which has room for little and cuts off the end. */
#pragma once

#include "base/text.h"

/* "ns::Mesh<std::pair<int, int> >::skin" becomes "Mesh::skin", and a lambda takes the name of its function. */
void short_name_add(struct text *text, const char *name);
