#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_set>

namespace trawl::ingest {

// The words and file names in a program's text. In any language, a program that uses a file nearly
// always spells out its name, so these tell which files it may use without parsing it.
class Mentions {
 public:
  void Add(std::string_view text);

  // True if the text has every word of `name`. "resnet-50" has two words.
  bool HasWordsOf(std::string_view name) const;
  // True if the text has every run of letters in `name`, and so could compute it. "wide_net2" has
  // two such runs.
  bool HasPartsOf(std::string_view name) const;
  bool HasAny(std::initializer_list<const char*> words) const;
  // True if the text has a name such as "labels.txt" in one piece.
  bool HasFileName(const std::string& name) const { return file_names_.contains(name); }

 private:
  std::unordered_set<std::string> words_;
  std::unordered_set<std::string> parts_;
  std::unordered_set<std::string> file_names_;
};

}  // namespace trawl::ingest
