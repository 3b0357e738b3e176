#include "worker/programs/printed_metrics.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <regex>

#include "common/base/text.h"

namespace trawl::worker {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLongestName = 100;
constexpr std::size_t kLongestValue = 60;
constexpr Index kDeepest = 8;

// Colours and other commands to a terminal start with ESC [ and end with a character from @ to ~.
std::string WithoutEscapes(std::string_view line) {
  std::string text;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!line.substr(at).starts_with("\x1b[")) {
      text += line[at];
      continue;
    }
    at += 2;
    while (at < line.size() && (line[at] < '@' || line[at] > '~')) ++at;
  }
  return text;
}

// From the start of `text` to where its value ends. A comma before a digit does not end one.
std::string_view ValueAt(std::string_view text) {
  text = text.substr(0, kLongestValue);
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const bool before_digit = end + 1 < text.size() && text[end + 1] >= '0' && text[end + 1] <= '9';
    if (std::string_view(" \t;|)]}").find(text[end]) != std::string_view::npos) break;
    if (text[end] == ',' && !before_digit) break;
  }
  return text.substr(0, end);
}

// Returns the number with a decimal point and no other marks, or nothing if it could be two
// numbers.
std::optional<std::string> WithoutCommas(std::string number) {
  static const std::regex thousands(R"([-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?)");
  static const std::regex decimal_comma(R"([-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][-+]?\d+)?)");
  if (number.find(',') == std::string::npos) return number;
  const bool has_thousands = std::regex_match(number, thousands);
  if (has_thousands == std::regex_match(number, decimal_comma)) return std::nullopt;
  std::erase(number, has_thousands ? ',' : '.');
  std::ranges::replace(number, ',', '.');
  return number;
}

std::optional<double> ReadNumber(std::string_view text) {
  if (text.size() >= kLongestValue) return std::nullopt;
  // A sentence may end with it.
  if (text.ends_with('.')) text.remove_suffix(1);
  if (text.ends_with('%')) text.remove_suffix(1);
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<std::string> plain = WithoutCommas(std::string(text));
  if (!plain) return std::nullopt;
  double value = 0;
  const char* const last = std::to_address(plain->end());
  const auto [end, error] = std::from_chars(plain->data(), last, value);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

// PyTorch, NumPy, JAX and TensorFlow print a number inside the name of its type.
std::optional<double> ReadValue(std::string_view text) {
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"tensor(", "array(", "Array(", "tf.Tensor(", "np.float16(", "np.float32(", "np.float64("});
  const auto* type =
      std::ranges::find_if(kTypes, [&](std::string_view one) { return text.starts_with(one); });
  if (type == kTypes.end()) return ReadNumber(ValueAt(text));
  text.remove_prefix(type->size());
  if (!text.starts_with('[')) return ReadNumber(ValueAt(text));
  // A list must hold just one.
  text = text.substr(1, kLongestValue);
  return ReadNumber(text.substr(0, text.find(']')));
}

void Add(const std::string& name, std::optional<double> number, std::string_view text,
         PrintedMetrics& metrics) {
  if (name.empty() || name.size() > kLongestName) return;
  if (number) {
    metrics.numbers[name] = *number;
    metrics.unreadable.erase(name);
  } else {
    metrics.numbers.erase(name);
    metrics.unreadable[name] = text.substr(0, kLongestValue);
  }
}

void Collect(const Json& json, const std::string& prefix, Index depth, PrintedMetrics& metrics) {
  for (const auto& [key, value] : json.items()) {
    const std::string name = prefix + key;
    if (value.is_object()) {
      if (depth < kDeepest && name.size() < kLongestName)
        Collect(value, name + ".", depth + 1, metrics);
    } else if (value.is_string()) {
      const auto& text = value.get_ref<const std::string&>();
      Add(name, ReadNumber(text), text, metrics);
    } else if (value.is_null()) {
      Add(name, std::numeric_limits<double>::quiet_NaN(), "", metrics);
    } else {
      Add(name, value.is_number() ? std::optional(value.get<double>()) : std::nullopt,
          value.type_name(), metrics);
    }
  }
}

// Python writes NaN and Infinity, which JSON does not have.
Json ParseAsPythonWrites(std::string line) {
  for (const std::string_view word : {"-Infinity", "Infinity", "NaN"}) {
    for (std::size_t at = line.find(word); at != std::string::npos; at = line.find(word, at + 1)) {
      const std::string_view before = Trimmed(std::string_view(line).substr(0, at));
      if (before.ends_with(':') || before.ends_with(',') || before.ends_with('['))
        line.replace(at, word.size(), "null");
    }
  }
  return Json::parse(line, nullptr, /*allow_exceptions=*/false);
}

bool IsInName(unsigned char c) {
  return std::isalnum(c) != 0 ||
         std::string_view("_./-@").find(static_cast<char>(c)) != std::string_view::npos;
}

}  // namespace

PrintedMetrics ReadMetrics(std::string_view line) {
  PrintedMetrics metrics;
  const std::string plain = WithoutEscapes(line);
  line = Trimmed(plain);
  if (line.starts_with('{')) {
    if (const Json json = ParseAsPythonWrites(std::string(line)); json.is_object()) {
      Collect(json, "", 0, metrics);
      return metrics;
    }
  }
  for (std::size_t sign = line.find('='); sign != std::string_view::npos;
       sign = line.find('=', sign + 1)) {
    const std::string_view before = Trimmed(line.substr(0, sign));
    const auto backward = std::views::reverse(before);
    const auto length = std::ranges::find_if_not(backward, IsInName) - backward.begin();
    const std::string_view name = before.substr(before.size() - length);
    const std::string_view after = Trimmed(line.substr(sign + 1));
    // A name that starts with a dash is the program repeating its arguments.
    if (name.starts_with('-') || after.starts_with('=')) continue;
    Add(std::string(name), ReadValue(after), ValueAt(after), metrics);
  }
  return metrics;
}

}  // namespace trawl::worker
