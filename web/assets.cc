#include "web/assets.h"

#define TRAWL_EMBED(symbol, path)                                               \
  asm(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n.incbin \"" path \
      "\"\n.byte 0\n.popsection")

TRAWL_EMBED(kTrawlPageHtml, TRAWL_PAGE_SOURCE "/page.html");
TRAWL_EMBED(kTrawlPageCss, TRAWL_PAGE_BUILT "/page.css");
TRAWL_EMBED(kTrawlPageJs, TRAWL_PAGE_BUILT "/page.js");
