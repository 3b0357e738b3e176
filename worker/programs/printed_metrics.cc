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

#include "common/base/error.h"
#include "common/base/text.h"

namespace trawl::worker {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLongestName = 100;
constexpr std::size_t kLongestValue = 60;
constexpr Index kDeepest = 8;

// The length of the command to a terminal that `text` starts with, as ECMA-48 defines them.
std::size_t EscapeLength(std::string_view text) {
  const auto through = [&](std::size_t at, char least_final) {
    while (at < text.size() && (text[at] < least_final || text[at] > '~')) ++at;
    return at + 1;
  };
  if (text.starts_with("\x1b[")) return through(2, '@');
  // A title or a link ends with a bell, or with a further command.
  if (text.starts_with("\x1b]")) {
    const std::size_t end = std::min(text.find_first_of("\a\x1b", 2), text.size());
    return text.substr(end).starts_with('\a') ? end + 1 : end;
  }
  return through(1, '0');
}

// The line without colours and other commands, without what it typed over after backspaces, and
// with plain minus signs.
std::string PlainText(std::string_view line) {
  constexpr std::string_view kMinus = "\u2212";
  std::string text;
  while (!line.empty()) {
    std::size_t length = 1;
    if (line.starts_with('\x1b')) {
      length = std::min(EscapeLength(line), line.size());
    } else if (line.starts_with(kMinus)) {
      length = kMinus.size();
      text += '-';
    } else if (line.starts_with('\b')) {
      length = std::min(line.find_first_not_of("\b\r"), line.size());
      if (length < line.size()) text.erase(text.size() - std::min(length, text.size()));
    } else {
      text += line.front();
    }
    line.remove_prefix(length);
  }
  return text;
}

// From the start of `text` to where its value ends. A comma before a digit does not end one, and
// neither does a space before what may be more of the number, as in "1 234.5", "2 x 10^-3" or
// "2 e-3".
std::string_view ValueAt(std::string_view text) {
  static const std::regex spaced(
      R"([-+]?([1-9]\d{0,2}( \d{3})+([.,]\d+)?(?![\w/%:-])|[\d.]+ (x|\*|×) ?10\^\S*|)"
      R"([\d.]+ [eE][-+]?\d+(?![\w/%:=-]|\.\d| ?=)))");
  text = text.substr(0, kLongestValue);
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const bool before_digit = end + 1 < text.size() && text[end + 1] >= '0' && text[end + 1] <= '9';
    if (std::string_view(" \t;|)]}").find(text[end]) != std::string_view::npos) break;
    if (text[end] == ',' && !before_digit) break;
  }
  std::match_results<std::string_view::const_iterator> match;
  if (text.substr(end).starts_with(' ') &&
      std::regex_search(text.begin(), text.end(), match, spaced,
                        std::regex_constants::match_continuous)) {
    end = match.length();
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
  // A mean may be followed by its spread.
  text = text.substr(0, std::min(text.find("±"), text.find("+/-")));
  if (text.size() > 2 && (text.front() == '"' || text.front() == '\'') &&
      text.back() == text.front())
    text = text.substr(1, text.size() - 2);
  // A sentence may end with it, and a banner may surround it.
  text = text.substr(0, text.find_last_not_of(".!*") + 1);
  if (text.ends_with('%')) text.remove_suffix(1);
  if (text.starts_with('+')) text.remove_prefix(1);
  std::optional<std::string> plain = WithoutCommas(std::string(text));
  if (!plain) return std::nullopt;
  // With a sign, what follows the space can only be an exponent.
  for (const std::string_view exponent : {" e-", " e+", " E-", " E+"}) {
    if (const std::size_t at = plain->find(exponent); at != std::string::npos) plain->erase(at, 1);
  }
  double value = 0;
  const char* const last = std::to_address(plain->end());
  const auto [end, error] = std::from_chars(plain->data(), last, value);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

// PyTorch, NumPy, JAX and TensorFlow print a number inside the name of its type.
std::optional<double> ReadValue(std::string_view text) {
  constexpr auto kTypes =
      std::to_array<std::string_view>({"tensor(", "array(", "Array(", "tf.Tensor(", "np.float16(",
                                       "np.float32(", "np.float64(", "Decimal("});
  const auto* type =
      std::ranges::find_if(kTypes, [&](std::string_view one) { return text.starts_with(one); });
  if (type != kTypes.end()) text.remove_prefix(type->size());
  if (!text.starts_with('[')) return ReadNumber(ValueAt(text));
  // A list must hold just one.
  text = text.substr(1, kLongestValue);
  text = text.substr(0, text.find(']'));
  return text.find(',') == std::string_view::npos ? ReadNumber(text) : std::nullopt;
}

void Add(const std::string& name, std::optional<double> number, std::string_view text,
         MetricLine& metrics) {
  if (name.empty() || name.size() > kLongestName) return;
  if (number) {
    metrics.numbers[name] = *number;
    metrics.unreadable.erase(name);
  } else {
    metrics.numbers.erase(name);
    metrics.unreadable[name] = text.substr(0, kLongestValue);
  }
}

void Collect(const Json& json, const std::string& prefix, Index depth, MetricLine& metrics) {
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

// Returns the name that ends `text`, without a row of dots or dashes as in "Testing...loss".
std::string_view NameEnding(std::string_view text) {
  const auto backward = std::views::reverse(text);
  const auto length = std::ranges::find_if_not(backward, IsInName) - backward.begin();
  std::string_view name = text.substr(text.size() - length);
  for (const std::string_view row : {"..", "---"}) {
    if (const std::size_t at = name.rfind(row); at != std::string_view::npos)
      name.remove_prefix(at + row.size());
  }
  return name;
}

bool IsWord(std::string_view name) {
  return !name.empty() &&
         (std::isalpha(static_cast<unsigned char>(name.front())) != 0 || name.front() == '_');
}

// Returns the length of the word and the one space that end `text`, if they would be part of a name
// that came next, and otherwise 0. A number, another name's value and a logger's level would not.
std::size_t QualifierLength(std::string_view text) {
  constexpr auto kLevels =
      std::to_array<std::string_view>({"DEBUG", "INFO", "WARN", "WARNING", "ERROR"});
  if (!text.ends_with(' ')) return 0;
  text.remove_suffix(1);
  const std::string_view word = NameEnding(text);
  text.remove_suffix(word.size());
  const bool qualifies = IsWord(word) && !word.ends_with('.') && !ReadNumber(word) &&
                         !text.ends_with('=') && std::ranges::count(kLevels, word) == 0;
  return qualifies ? word.size() + 1 : 0;
}

// True if `text` ends with `name`, and not with a longer name.
bool EndsWithName(std::string_view text, std::string_view name) {
  if (name.empty() || !text.ends_with(name)) return false;
  text.remove_suffix(name.size());
  return NameEnding(text).empty() && QualifierLength(text) == 0;
}

// Returns the name of one or more words that ends `text`, or nothing.
std::string_view PhraseEnding(std::string_view text) {
  std::size_t start = text.size() - NameEnding(text).size();
  if (!IsWord(text.substr(start))) return {};
  while (const std::size_t length = QualifierLength(text.substr(0, start))) start -= length;
  return text.substr(start);
}

// Adds the value that `text` starts with. Colons are common in prose, so what does not even start
// like a number is no value at all.
void AddLabelled(const std::string& name, std::string_view text, MetricLine& metrics) {
  const std::optional<double> number = ReadValue(text);
  if (number || text.find_first_of("0123456789") == 0) Add(name, number, ValueAt(text), metrics);
}

// Reads the Python dictionary that `text` starts with, whose values need not be literals.
void CollectDictionary(std::string_view text, std::string_view metric, MetricLine& metrics) {
  // Each open brace has the prefix of its names, or none if it is not the value of a name.
  std::vector<std::optional<std::string>> prefixes{""};
  text.remove_prefix(1);
  while (!text.empty() && !prefixes.empty() && std::ssize(prefixes) <= kDeepest) {
    const char first = text.front();
    text.remove_prefix(1);
    if (first == '{') prefixes.emplace_back();
    if (first == '}') prefixes.pop_back();
    if (first != '\'' && first != '"') continue;
    std::size_t end = 0;
    while (end < text.size() && text[end] != first) end += text[end] == '\\' ? 2 : 1;
    if (end >= text.size()) return;
    const std::optional<std::string>& prefix = prefixes.back();
    const std::string_view key = text.substr(0, std::min(end, kLongestName + 1));
    text.remove_prefix(end + 1);
    if (!prefix || !text.starts_with(':')) continue;
    const std::string name = Concat(*prefix, key);
    text = Trimmed(text.substr(1));
    if (text.starts_with('{')) {
      prefixes.emplace_back(name + ".");
      text.remove_prefix(1);
    } else if (name == metric ||
               std::ranges::all_of(name, [](char c) { return c == ' ' || IsInName(c); })) {
      AddLabelled(name, text, metrics);
    }
  }
}

}  // namespace

MetricLine ReadAssigned(std::string_view line, std::string_view metric) {
  MetricLine metrics{.source = MetricLine::Source::kAssigned};
  const std::string plain = PlainText(line);
  line = Trimmed(plain);
  // A logger may put a time or a level before the object. After "name=", it is that name's value.
  if (const std::size_t brace = line.find('{'); brace != std::string_view::npos &&
                                                line.ends_with('}') &&
                                                !Trimmed(line.substr(0, brace)).ends_with('=')) {
    if (const Json json = ParseAsPythonWrites(std::string(line.substr(brace))); json.is_object()) {
      Collect(json, "", 0, metrics);
      line = line.substr(0, brace);
    }
  }
  for (std::size_t sign = line.find('='); sign != std::string_view::npos;
       sign = line.find('=', sign + 1)) {
    const std::string_view before = Trimmed(line.substr(0, sign));
    const std::string_view name = EndsWithName(before, metric) ? metric : NameEnding(before);
    const std::string_view after = Trimmed(line.substr(sign + 1));
    // A name that starts with a dash is the program repeating its arguments.
    if (name.starts_with('-') || after.starts_with('=')) continue;
    Add(std::string(name), ReadValue(after), ValueAt(after), metrics);
  }
  return metrics;
}

MetricLine ReadLabelled(std::string_view line, std::string_view metric) {
  MetricLine metrics{.source = MetricLine::Source::kLabelled};
  const std::string plain = PlainText(line);
  line = Trimmed(plain);
  const std::size_t brace = std::min({line.find("{'"), line.find("{\""), line.size()});
  const std::string_view dictionary = line.substr(brace);
  line = Trimmed(line.substr(0, brace));
  for (std::size_t colon = line.find(':'); colon != std::string_view::npos;
       colon = line.find(':', colon + 1)) {
    const std::string_view before = Trimmed(line.substr(0, colon));
    const std::string_view after = Trimmed(line.substr(colon + 1));
    // With no space after it, a colon is more often part of a time, an address or a path.
    const bool is_spaced = line.find_first_not_of(" \t", colon + 1) > colon + 1;
    const bool starts_bar = after.substr(0, 5).find("%|") != std::string_view::npos;
    if (EndsWithName(before, metric)) {
      AddLabelled(std::string(metric), after, metrics);
    } else if (is_spaced && !starts_bar) {
      AddLabelled(std::string(PhraseEnding(before)), after, metrics);
    }
  }
  if (dictionary.starts_with("{'") && !line.ends_with('='))
    CollectDictionary(dictionary, metric, metrics);
  return metrics;
}

std::vector<MetricLine> ReadLogged(std::string_view line) {
  Json json = ParseAsPythonWrites(std::string(line));
  if (!json.is_object()) return {};
  const Json commit = std::move(json["_commit"]);
  const Json summary = std::move(json["_summary"]);
  json.erase("_commit");
  json.erase("_summary");
  std::vector<MetricLine> lines{{.source = MetricLine::Source::kLogged,
                                 .uncommitted = commit.is_boolean() && !commit.get<bool>()}};
  Collect(json, "", 0, lines.back());
  if (summary.is_object()) {
    lines.push_back({.source = MetricLine::Source::kSummary});
    Collect(summary, "", 0, lines.back());
  }
  return lines;
}

}  // namespace trawl::worker
