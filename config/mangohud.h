/* What to write in place of MangoHud's options, for the message that refuses one. */
#pragma once

/* NULL if the key is not one of MangoHud's that has a counterpart. Its rows are in config/hud_rows.h. */
const char *mangohud_counterpart(const char *key);
