#include "common/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <vector>

#include "common/base/error.h"

namespace trawl {
namespace {

constexpr std::size_t kLongestQuote = 80;

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string Fixed(double number, int decimals) {
  return Concat(std::fixed, std::setprecision(decimals), number);
}

std::string TwoDigits(Index number) { return Concat(std::setfill('0'), std::setw(2), number); }

}  // namespace

std::string FormatCount(Index count) {
  std::string text = std::to_string(count);
  const Index first_digit = count < 0 ? 1 : 0;
  for (Index at = std::ssize(text) - 3; at > first_digit; at -= 3) text.insert(at, ",");
  return text;
}

std::string FormatCount(Index count, std::string_view noun) {
  return Concat(FormatCount(count), " ", noun, count == 1 ? "" : "s");
}

std::string FormatBytes(double bytes) {
  constexpr std::array kUnits = {"B", "kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return Concat(Fixed(bytes, unit > 0 && bytes < 10 ? 1 : 0), " ", kUnits[unit]);
}

std::string FormatDuration(Seconds duration) {
  if (duration.count() < 9.95) return Fixed(duration.count(), 1) + " s";
  const Index seconds = std::llround(duration.count());
  if (seconds < 60) return Concat(seconds, " s");
  if (seconds < 3600) return Concat(seconds / 60, " min ", TwoDigits(seconds % 60), " s");
  return Concat(FormatCount(seconds / 3600), " h ", TwoDigits(seconds / 60 % 60), " min");
}

std::string FormatNumber(double number) {
  const double size = std::abs(number);
  const bool plain = size == 0 || (size >= 1e-6 && size < 1e15);
  std::array<char, 32> text{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.begin(), text.end(), number, format).ptr};
}

std::string Printable(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    // The C1 controls, U+0080 to U+009F, take two bytes.
    const bool c1 = byte == 0xC2 && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80;
    if (c1) byte = static_cast<unsigned char>(text[++i]);
    if (c1 || byte < 0x20 || byte == 0x7F) {
      shown += {'\\', 'x', kHex[byte >> 4], kHex[byte & 0xF]};
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string Quoted(std::string_view text) {
  if (text.size() <= kLongestQuote) return Concat("'", Printable(text), "'");
  std::size_t end = kLongestQuote;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // Keep whole characters.
  return Concat("'", Printable(text.substr(0, end)), "...'");
}

std::string QuotedList(std::span<const std::string> texts) {
  std::string list;
  for (const std::string& text : texts) list += (list.empty() ? "" : ", ") + Quoted(text);
  return list;
}

std::string SomeQuoted(std::span<const std::string> texts) {
  constexpr Index kMostNamed = 5;
  const Index others = std::ssize(texts) - kMostNamed;
  if (others <= 0) return QuotedList(texts);
  return Concat(QuotedList(texts.first(kMostNamed)), " and ", FormatCount(others), " more");
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string Suggest(std::string_view word, std::span<const std::string_view> known) {
  const std::string typed = Lowercase(word.substr(0, kLongestQuote));
  std::string_view nearest;
  std::size_t least = std::max<std::size_t>(typed.size() / 3, 1) + 2;
  for (const std::string_view candidate : known) {
    const std::size_t distance = EditDistance(typed, Lowercase(candidate));
    if (distance < least && distance < typed.size()) {
      least = distance;
      nearest = candidate;
    }
  }
  if (!nearest.empty()) return Concat("did you mean ", Quoted(nearest), "?");

  constexpr std::size_t kMostListed = 30;
  std::string list = "choose from ";
  for (std::size_t i = 0; i < std::min(known.size(), kMostListed); ++i) {
    list += Concat(i == 0 ? "" : ", ", Printable(known[i].substr(0, kLongestQuote)));
  }
  return known.size() > kMostListed ? list + ", ..." : list;
}

}  // namespace trawl
