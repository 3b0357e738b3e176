#include "worker/programs/metrics_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"

namespace trawl::worker {
namespace {

constexpr Index kBlockBytes = 1 << 16;
constexpr Index kFollowedBytes = 1 << 20;
constexpr Index kTailBytes = 4096;

std::string ReadAt(const Descriptor& file, Index offset, Index most_bytes) {
  std::string bytes(most_bytes, '\0');
  const ssize_t count =
      Uninterrupted([&] { return pread(file.get(), bytes.data(), bytes.size(), offset); });
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

}  // namespace

MetricsFile::MetricsFile(std::filesystem::path path) : path_(std::move(path)) {
  if (!Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)))
    throw SystemFailure("cannot create ", path_.native());
}

void MetricsFile::Follow(const Reader& read) {
  const Descriptor file = Open();
  const Index end = offset_ + kFollowedBytes;
  while (offset_ < end && ReadBlock(file, read)) {
  }
  if (const Index unused = offset_ - kTailBytes; file && unused >= freed_ + kFollowedBytes) {
    // A file system without holes keeps the bytes until the run's folder is removed.
    fallocate(file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, unused);
    freed_ = unused;
  }
}

void MetricsFile::Finish(const Reader& read) {
  const Descriptor file = Open();
  // A process that has left the program's group could append for ever.
  const Index end = file ? lseek(file.get(), 0, SEEK_END) : 0;
  while (offset_ < end && ReadBlock(file, read)) {
  }
  EndLine(read);
}

Descriptor MetricsFile::Open() {
  Descriptor file(open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK));
  if (file && ReadAt(file, offset_ - std::ssize(tail_), std::ssize(tail_)) != tail_) {
    offset_ = freed_ = 0;
    tail_.clear();
    line_.clear();
  }
  return file;
}

bool MetricsFile::ReadBlock(const Descriptor& file, const Reader& read) {
  if (!file) return false;
  const std::string block = ReadAt(file, offset_, kBlockBytes);
  offset_ += std::ssize(block);
  tail_ += block;
  tail_.erase(0, std::max<Index>(std::ssize(tail_) - kTailBytes, 0));
  for (const char c : block) {
    if (c == '\n') {
      EndLine(read);
    } else if (std::ssize(line_) < kLongestLine) {
      line_ += c;
    }
  }
  return !block.empty();
}

void MetricsFile::EndLine(const Reader& read) {
  if (!Trimmed(line_).empty()) read(line_);
  line_.clear();
}

}  // namespace trawl::worker
