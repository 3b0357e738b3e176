#include "cli/readers/table/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "cli/readers/table/dialect.h"
#include "common/base/text.h"
#include "common/os/descriptor.h"

namespace trawl::cli {
namespace {

bool Failed(UErrorCode status) { return U_FAILURE(status) != 0; }

// Empty if ICU has no more than a guess.
std::string DetectEncoding(std::string_view head) {
  constexpr int kGuess = 10;
  // A table is nearly all ASCII, and ICU is sure of UTF-8 only after four other characters.
  const std::string sample = Concat(head.substr(0, head.find_last_of("\r\n")), "éééé");
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  if (match == nullptr || ucsdet_getConfidence(match, &status) <= kGuess) return "";
  return ucsdet_getName(match, &status);
}

}  // namespace

struct TextFile::State {
  Error Unreadable() const { return BadInput(SystemFailure("cannot read ", name).what()); }

  void CheckSize(Index bytes) const {
    if (bytes <= kMostBytes) return;
    throw BadInput(name, " is larger than the limit of ", FormatBytes(kMostBytes));
  }

  void ReadBlock() {
    block.resize(kBlockBytes);
    Index filled = 0;
    for (Index count = 1; count > 0 && filled < kBlockBytes; filled += count) {
      count = Uninterrupted([&] { return read(file.get(), &block[filled], kBlockBytes - filled); });
      if (count < 0) throw Unreadable();
    }
    block.resize(filled);
    CheckSize(bytes_read += filled);
  }

  std::string name;
  Descriptor file;
  Index bytes_read = 0;
  bool begun = false;
  std::string block;  // Read, and not yet decoded.
  icu::LocalUConverterPointer from;
  icu::LocalUConverterPointer to;
  std::array<UChar, 4096> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
};

TextFile::TextFile(const std::filesystem::path& path, const std::string& encoding)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.name = Printable(path.native());
  state.file = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts{};
  if (!state.file || fstat(state.file.get(), &facts) != 0) throw state.Unreadable();
  state.CheckSize(facts.st_size);
  state.ReadBlock();

  const std::string chosen = encoding.empty() ? DetectEncoding(state.block) : encoding;
  if (chosen.empty()) {
    throw BadInput(state.name, " is not text, or not in an encoding that can be told; save it as ",
                   "CSV or plain text, or use ", Setting("encoding", "NAME"));
  }
  UErrorCode status = U_ZERO_ERROR;
  state.from.adoptInstead(ucnv_open(chosen.c_str(), &status));
  state.to.adoptInstead(ucnv_open("UTF-8", &status));
  if (Failed(status)) {
    throw BadInput("unknown encoding ", Quoted(chosen), "; try utf-8, utf-16 or windows-1252");
  }
}

TextFile::~TextFile() = default;

const std::string& TextFile::name() const { return state_->name; }

Index TextFile::CountLineFeeds() const {
  std::string block(kBlockBytes, '\0');
  Index feeds = 0;
  for (Index at = 0, count = 0; at < kMostBytes; at += count) {
    count = Uninterrupted([&] { return pread(state_->file.get(), block.data(), kBlockBytes, at); });
    if (count <= 0) break;
    const std::string_view bytes(block.data(), count);
    for (std::size_t i = 0; (i = bytes.find('\n', i)) != std::string_view::npos; ++i) ++feeds;
  }
  return feeds;
}

bool TextFile::ReadInto(std::string& text) {
  constexpr std::size_t kMostGrowth = 4;
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  State& state = *state_;
  if (state.block.empty()) return false;
  const bool last = std::ssize(state.block) < kBlockBytes;
  const std::size_t size = text.size();
  text.resize(size + (kMostGrowth * (state.block.size() + 1)));
  char* target = &text[size];
  const char* source = state.block.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(state.to.getAlias(), state.from.getAlias(), &target, text.data() + text.size(),
                 &source, source + state.block.size(), state.pivot.data(), &state.pivot_source,
                 &state.pivot_target, state.pivot.data() + state.pivot.size(), /*reset=*/0,
                 /*flush=*/static_cast<UBool>(last), &status);
  if (Failed(status)) throw BadInput("cannot decode ", state.name, ": ", u_errorName(status));
  text.resize(target - text.data());
  if (!std::exchange(state.begun, true) &&
      std::string_view(text).substr(size).starts_with(kByteOrderMark)) {
    text.erase(size, kByteOrderMark.size());
  }
  state.ReadBlock();
  return true;
}

std::string ReadPlainText(const std::filesystem::path& path, const std::string& encoding) {
  TextFile file(path, encoding);
  std::string text;
  bool after_return = false;
  for (std::string block; file.ReadInto(block); block.clear()) {
    if (block.find('\0') != std::string::npos) {
      throw BadInput(file.name(), " is not text; save it as UTF-8, or use ",
                     Setting("encoding", "NAME"));
    }
    for (const char c : block) {
      if (c != '\n' || !after_return) text += c == '\r' ? '\n' : c;
      after_return = c == '\r';
    }
  }
  return text;
}

}  // namespace trawl::cli
