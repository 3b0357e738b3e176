#include "common/base/archive.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"

namespace trawl {
namespace {

void AppendNumber(std::string& bytes, std::uint64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void AppendField(std::string& bytes, std::string_view field) {
  AppendNumber(bytes, field.size());
  bytes.append(field);
}

}  // namespace

ArchiveWriter::ArchiveWriter(ArchiveFormat format) {
  AppendField(bytes_, format.kind);
  AppendNumber(bytes_, format.version);
  count_offset_ = bytes_.size();
  AppendNumber(bytes_, count_);
}

void ArchiveWriter::AddText(std::string_view name, std::string_view text) {
  AppendField(bytes_, name);
  AppendField(bytes_, text);
  ++count_;
}

void ArchiveWriter::AddTexts(std::string_view name, std::span<const std::string> texts) {
  std::string fields;
  for (const std::string& text : texts) AppendField(fields, text);
  AddText(name, fields);
}

std::string ArchiveWriter::Finish() && {
  std::memcpy(&bytes_[count_offset_], &count_, sizeof count_);
  return std::move(bytes_);
}

bool IsArchive(ArchiveFormat format, std::string_view bytes) {
  return bytes.substr(std::min(bytes.size(), sizeof(std::uint64_t))).starts_with(format.kind);
}

ArchiveReader::ArchiveReader(ArchiveFormat format, std::string_view bytes) : format_(format) {
  Require(TakeField(bytes) == format.kind, "it is another kind of file");
  if (const std::uint64_t version = TakeNumber(bytes); version > format.version) {
    throw BadInput("the ", format.kind, " has format version ", version,
                   " and this program reads up to ", format.version, "; upgrade Trawl");
  }
  for (std::uint64_t left = TakeNumber(bytes); left > 0; --left) {
    const std::string_view name = TakeField(bytes);
    Require(arrays_.emplace(name, TakeField(bytes)).second, "a name is repeated");
  }
  Require(bytes.empty(), "bytes follow its end");
}

std::string_view ArchiveReader::Text(std::string_view name) const {
  const auto found = arrays_.find(name);
  Require(found != arrays_.end(), Concat("it has no '", name, "'"));
  return found->second;
}

std::vector<std::string> ArchiveReader::Texts(std::string_view name) const {
  std::vector<std::string> texts;
  for (std::string_view fields = Text(name); !fields.empty();)
    texts.emplace_back(TakeField(fields));
  return texts;
}

void ArchiveReader::Require(bool condition, std::string_view problem) const {
  if (!condition) throw BadInput("the ", format_.kind, " is damaged: ", problem);
}

std::uint64_t ArchiveReader::TakeNumber(std::string_view& bytes) const {
  std::uint64_t number = 0;
  Require(bytes.size() >= sizeof number, "it ends early");
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return number;
}

std::string_view ArchiveReader::TakeField(std::string_view& bytes) const {
  const std::uint64_t size = TakeNumber(bytes);
  Require(size <= bytes.size(), "it ends early");
  const std::string_view field = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return field;
}

}  // namespace trawl
