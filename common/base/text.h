#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "common/base/integers.h"

namespace trawl {

using Seconds = std::chrono::duration<double>;

// "7,650,000".
std::string FormatCount(Index count);
// "1 trial", "6,000 trials".
std::string FormatCount(Index count, std::string_view noun);
// "850 kB", "1.2 GB".
std::string FormatBytes(double bytes);
// "0.4 s", "12 s", "3 min 05 s", "2 h 10 min".
std::string FormatDuration(Seconds duration);
// The shortest text that reads back as `number`, with an exponent only at extreme sizes.
std::string FormatNumber(double number);

// `text` with control characters spelled out ("\x1b"), so that it cannot drive a terminal.
std::string Printable(std::string_view text);
// 'text', cut short if long, for use in a message.
std::string Quoted(std::string_view text);
// 'a', 'b', 'c'.
std::string QuotedList(std::span<const std::string> texts);

// 'a', 'b', 'c', 'd', 'e' and 12 more.
std::string SomeQuoted(std::span<const std::string> texts);

std::string Lowercase(std::string_view text);
std::string_view Trimmed(std::string_view text);

// The remedy for a word that is not one of `known`: "did you mean 'x'?" if one is near, otherwise
// "choose from a, b, c".
std::string Suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace trawl
