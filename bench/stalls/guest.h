/* Plants stalls on the game thread of a program that reaches Vulkan through a translation layer, on Linux or Windows.
 * STALLS_SEED and STALLS_COUNT choose the stalls. It reads level.pak and writes record.jsonl in the working folder. */
#pragma once

#include <stdbool.h>

/* Call before each present. Returns false once the record is written and the program should end. */
bool guest_frame(const char *thread);
void guest_spin(double ms);
/* Reads level.pak over and over. */
void guest_read(double ms);
double guest_now_ms(void);
