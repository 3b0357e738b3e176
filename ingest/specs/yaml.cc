#include "ingest/specs/yaml.h"

#include <arrow/util/utf8.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

#include "common/base/text.h"
#include "ingest/cells/amounts.h"
#include "ingest/cells/ranges.h"

namespace trawl::ingest {
namespace {

using Kind = YamlNode::Kind;

constexpr std::size_t kDeepest = 32;
// A few lines of aliases to aliases can stand for billions of values.
constexpr std::size_t kMostTreeBytes = std::size_t{64} << 20;

std::size_t TreeBytes(const YamlNode& node) {
  std::size_t bytes = sizeof node + node.key.size() + node.text.size();
  for (const YamlNode& child : node.children) bytes += TreeBytes(child);
  return bytes;
}

// Builds the tree from the parser's events. yaml-cpp's own tree hides repeated keys, and may have
// cycles.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const std::string& file)
      : root_{.file = std::make_shared<const std::string>(file)} {}

  YamlNode Finish() && { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Add(Start(Kind::kNull, mark), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = Start(Kind::kScalar, mark);
    if (!IsUtf8(value)) throw node.Refusal("this is not valid text; save the file as UTF-8");
    node.text = value;
    node.quoted = tag == "!" || tag == "tag:yaml.org,2002:str";
    Charge(value.size(), node);
    Add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const YamlNode alias = Start(Kind::kNull, mark);
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw alias.Refusal("an alias cannot be inside its own anchor");
    Charge(TreeBytes(found->second), alias);
    Add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(Start(Kind::kList, mark), anchor);
  }
  void OnSequenceEnd() override { Close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(Start(Kind::kMap, mark), anchor);
  }
  void OnMapEnd() override { Close(); }

 private:
  struct Collection {
    YamlNode node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<YamlNode> pending_key;
    std::map<std::string, Index> key_lines;
  };

  YamlNode Start(Kind kind, const YAML::Mark& mark) {
    YamlNode node{.kind = kind, .file = root_.file, .line = mark.line + 1};
    Charge(sizeof node, node);
    return node;
  }

  void Charge(std::size_t bytes, const YamlNode& where) {
    bytes_ += bytes;
    if (bytes_ > kMostTreeBytes) {
      throw where.Refusal("the spec is too large once its aliases are expanded; use fewer values");
    }
  }

  void Open(YamlNode node, YAML::anchor_t anchor) {
    if (open_.size() == kDeepest) throw node.Refusal("this is nested too deeply for a spec");
    open_.push_back({.node = std::move(node), .anchor = anchor});
  }

  void Close() {
    Collection closed = std::move(open_.back());
    open_.pop_back();
    Add(std::move(closed.node), closed.anchor);
  }

  void Add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      Charge(TreeBytes(node), node);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.kind == Kind::kNull) return;
      if (root_.kind != Kind::kNull)
        throw node.Refusal("a second document; keep one spec to a file");
      root_ = std::move(node);
    } else if (open_.back().node.kind == Kind::kList) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      AddToMap(open_.back(), std::move(node));
    }
  }

  // Keys and values arrive in turn.
  void AddToMap(Collection& map, YamlNode node) {
    if (map.pending_key) {
      Name(node, map.pending_key->text);
      node.line = map.pending_key->line;
      map.node.children.push_back(std::move(node));
      map.pending_key.reset();
      return;
    }
    if (node.kind != Kind::kScalar) throw node.Refusal("a key must be a word");
    if (const auto [first, fresh] = map.key_lines.emplace(node.text, node.line); !fresh) {
      throw node.Refusal(Quoted(node.text), " is repeated from line ", first->second,
                         "; remove one");
    }
    map.pending_key = std::move(node);
  }

  void Name(YamlNode& node, const std::string& key) {
    Charge(key.size(), node);
    node.key = key;
    if (node.kind != Kind::kList) return;
    for (YamlNode& entry : node.children) Name(entry, key);
  }

  YamlNode root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::size_t bytes_ = 0;
};

}  // namespace

const YamlNode* YamlNode::Find(std::string_view name) const {
  if (kind != Kind::kMap) return nullptr;
  const auto child = std::ranges::find(children, name, &YamlNode::key);
  return child == children.end() ? nullptr : &*child;
}

const YamlNode& YamlNode::Require(std::string_view name, std::string_view hint) const {
  if (const YamlNode* child = Find(name)) return *child;
  throw Refusal(key.empty() ? "the spec" : Quoted(key), " needs '", name, "', ", hint);
}

void YamlNode::ExpectKeys(const std::vector<std::string_view>& known) const {
  if (kind != Kind::kMap) {
    throw Refusal(key.empty() ? "a spec" : Quoted(key), " must be YAML lines of the form '",
                  *known.begin(), ": ...'");
  }
  for (const YamlNode& child : children) {
    if (!Contains(known, child.key)) {
      throw child.Refusal("unknown key ", Quoted(child.key), "; ", Suggest(child.key, known));
    }
  }
}

const std::string& YamlNode::Text() const {
  if (kind == Kind::kNull) throw Refusal(Quoted(key), " has no value; give it one");
  if (kind != Kind::kScalar) throw Refusal(Quoted(key), " takes a single value here");
  return text;
}

double YamlNode::Real() const {
  if (const std::optional<double> number = ParseReal(Text())) return *number;
  throw Refusal(Quoted(key), " must be a number, not ", Quoted(text));
}

Index YamlNode::Integer() const {
  if (const std::optional<Index> number = ParseInteger(Text())) return *number;
  throw Refusal(Quoted(key), " must be a whole number of at most 18 digits, not ", Quoted(text));
}

std::optional<double> ParseDuration(const std::string& text) {
  constexpr std::string_view kUnits = "smhd";
  constexpr std::array kSeconds{1, 60, 3600, 86'400};
  double seconds = ParseReal(text).value_or(0);
  for (std::string_view rest = seconds == 0 ? Trimmed(text) : ""; !rest.empty();) {
    const std::size_t unit = rest.find_first_of(kUnits);
    const std::optional<double> count = ParseReal(Trimmed(rest.substr(0, unit)));
    if (unit == std::string_view::npos || !count || *count < 0) return std::nullopt;
    seconds += *count * kSeconds[kUnits.find(rest[unit])];
    rest.remove_prefix(unit + 1);
  }
  return seconds > 0 && std::isfinite(seconds) ? std::optional(seconds) : std::nullopt;
}

double YamlNode::Duration() const {
  if (const std::optional<double> seconds = ParseDuration(Text())) return *seconds;
  throw Refusal(Quoted(key), " must be a time such as 90s, 30m or 1h30m, not ", Quoted(text));
}

std::size_t YamlNode::OneOf(const std::vector<std::string_view>& known) const {
  if (const auto word = std::ranges::find(known, Text()); word != known.end()) {
    return word - known.begin();
  }
  throw Refusal("unknown ", key, " ", Quoted(text), "; ", Suggest(text, known));
}

std::span<const YamlNode> YamlNode::Entries() const {
  if (kind == Kind::kMap) throw Refusal(Quoted(key), " must be a list, such as [a, b]");
  if (kind == Kind::kScalar) return {this, 1};
  return children;
}

std::span<const YamlNode> YamlNode::EntriesOf(std::string_view name) const {
  const YamlNode* node = Find(name);
  return node == nullptr ? std::span<const YamlNode>() : node->Entries();
}

bool IsUtf8(std::string_view text) {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(text);
}

YamlNode ParseYaml(const std::string& text, const std::string& file) {
  TreeBuilder builder(file);
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    // Twice and no more: on some stray characters the parser finds empty documents for ever.
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    throw BadInput(file, ":", std::max(error.mark.line + 1, 1),
                   ": this is not valid YAML: ", Printable(error.msg),
                   "; check the indentation, quotes and brackets");
  }
  return std::move(builder).Finish();
}

}  // namespace trawl::ingest
