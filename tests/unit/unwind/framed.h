#pragma once

__attribute__((visibility("default"))) void framed_call(void (*next)(void));
