#include "ingest/project/mentions.h"

#include <algorithm>
#include <cctype>
#include <vector>

namespace trawl::ingest {
namespace {

bool IsInWord(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

bool IsLetter(unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; }

bool IsInFileName(unsigned char c) { return IsInWord(c) || c == '.' || c == '-'; }

std::vector<std::string> Pieces(std::string_view text, bool (*belongs)(unsigned char)) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && belongs(text[end])) ++end;
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
  }
  return pieces;
}

}  // namespace

void Mentions::Add(std::string_view text) {
  for (const std::string& word : Pieces(text, IsInWord)) words_.insert(word);
  for (const std::string& part : Pieces(text, IsLetter)) parts_.insert(part);
  for (const std::string& name : Pieces(text, IsInFileName)) {
    if (name.find('.') != std::string::npos) file_names_.insert(name);
  }
}

bool Mentions::HasWordsOf(std::string_view name) const {
  return std::ranges::all_of(Pieces(name, IsInWord),
                             [&](const std::string& word) { return words_.contains(word); });
}

bool Mentions::HasPartsOf(std::string_view name) const {
  return std::ranges::all_of(Pieces(name, IsLetter),
                             [&](const std::string& part) { return parts_.contains(part); });
}

bool Mentions::HasAny(std::initializer_list<const char*> words) const {
  return std::ranges::any_of(words, [&](const char* word) { return words_.contains(word); });
}

}  // namespace trawl::ingest
