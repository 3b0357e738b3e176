#pragma once

// Files that are built into the program, each ending in a zero byte.
// NOLINTBEGIN(modernize-avoid-c-arrays): the assembler knows their sizes.
extern "C" const char kTrawlPageHtml[];
extern "C" const char kTrawlPageCss[];
extern "C" const char kTrawlPageJs[];
// NOLINTEND(modernize-avoid-c-arrays)
