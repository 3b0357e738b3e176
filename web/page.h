#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace trawl::web {

// A saved page holds all its data, and a live one asks the server that it came from.
enum class PageKind : std::uint8_t { kSaved, kLive };

// The Content-Security-Policy that lets the page's own script and styles run, and nothing else.
std::string PolicyOf(PageKind kind);

// Returns one HTML file with its script and styles. `data` is a Boot of page/data.ts, as text that
// json_text.h has made.
std::string RenderPage(PageKind kind, std::string_view data);

}  // namespace trawl::web
