#include "fonts/builtin.h"

/* Read-only data, so only the pages of the glyphs in use become resident. */
__asm__(".pushsection .rodata.builtin_font, \"a\"\n"
        ".global builtin_font, builtin_font_bytes\n"
        ".hidden builtin_font, builtin_font_bytes\n"
        "builtin_font:\n"
        ".incbin \"" BUILTIN_FONT_PATH "\"\n"
        ".balign 4\n"
        "builtin_font_bytes:\n"
        ".int builtin_font_bytes - builtin_font\n"
        ".popsection");
