#include "cli/readers/media/picture.h"

#include <png.h>
#include <turbojpeg.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <string>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/dataset/corpus.h"
#include "common/os/files.h"

namespace trawl::cli {
namespace {

constexpr Index kChannels = Corpus::kChannels;
constexpr Index kMostFileBytes = 200'000'000;
constexpr Index kMostPixels = 120'000'000;
// A progressive JPEG takes time in proportion to these. Cameras write about ten.
constexpr int kMostScans = 500;

struct Picture {
  Picture(Index across, Index down)
      : width(across), height(down), pixels(across * down * kChannels) {}

  Index width;
  Index height;
  std::vector<std::uint8_t> pixels;
};

void CheckSize(Index width, Index height, const std::string& name) {
  if (width * height <= kMostPixels) return;
  throw BadInput(name, " would decode to ", FormatCount(width), " × ", FormatCount(height),
                 " pixels, and the most is ", FormatCount(kMostPixels), "; shrink or remove it");
}

Error Damaged(const std::string& name, const char* reason) {
  return BadInput(name, " cannot be decoded (", Printable(reason), "); replace or remove it");
}

Picture DecodePng(const std::string& bytes, const std::string& name) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_image*)> owner(&image, png_image_free);
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0)
    throw Damaged(name, image.message);
  CheckSize(image.width, image.height, name);
  image.format = PNG_FORMAT_RGB;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Picture picture(image.width, image.height);
  const png_color white{255, 255, 255};
  if (png_image_finish_read(&image, &white, picture.pixels.data(), 0, nullptr) == 0)
    throw Damaged(name, image.message);
  return picture;
}

Picture DecodeJpeg(const std::string& bytes, Index side, const std::string& name) {
  const std::unique_ptr<void, void (*)(void*)> owner(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  void* decoder = owner.get();
  const auto check = [&](int status) {
    const char* reason = tj3GetErrorStr(decoder);
    // Stray bytes between segments are common, and lose no pixel.
    if (status != 0 && std::string_view(reason).find("extraneous") == std::string_view::npos)
      throw Damaged(name, reason);
  };
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  check(tj3Set(decoder, TJPARAM_SCANLIMIT, kMostScans));
  check(tj3DecompressHeader(decoder, data, bytes.size()));
  const Index width = tj3Get(decoder, TJPARAM_JPEGWIDTH);
  const Index height = tj3Get(decoder, TJPARAM_JPEGHEIGHT);
  if (width <= 0 || height <= 0) throw Damaged(name, "it has no pixels");
  CheckSize(width, height, name);
  if (const int colours = tj3Get(decoder, TJPARAM_COLORSPACE);
      colours == TJCS_CMYK || colours == TJCS_YCCK) {
    throw BadInput(name, " is in CMYK; convert it to RGB");
  }

  // A large photograph is decoded at a fraction of its size, which is many times as fast.
  int divisor = 8;
  while (divisor > 1 && std::min(width, height) < 4 * side * divisor) divisor /= 2;
  check(tj3SetScalingFactor(decoder, {1, divisor}));
  Picture picture(DivideUp(width, divisor), DivideUp(height, divisor));
  check(tj3Decompress8(decoder, data, bytes.size(), picture.pixels.data(), 0, TJPF_RGB));
  return picture;
}

// Resizes each row with a triangle filter that widens as it shrinks, and makes the rows columns.
Picture ResizedAndTransposed(const Picture& from, Index size) {
  Picture to(from.height, size);
  const double step = static_cast<double>(from.width) / static_cast<double>(size);
  const double reach = std::max(step, 1.0);
  for (Index x = 0; x < size; ++x) {
    const double centre = ((static_cast<double>(x) + 0.5) * step) - 0.5;
    const Index first = std::max<Index>(std::llround(std::ceil(centre - reach)), 0);
    const Index last = std::min<Index>(std::llround(std::floor(centre + reach)), from.width - 1);
    std::vector<double> weights;
    for (Index at = first; at <= last; ++at)
      weights.push_back(reach - std::abs(static_cast<double>(at) - centre));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (Index y = 0; y < from.height; ++y) {
      for (Index c = 0; c < kChannels; ++c) {
        const std::uint8_t* source = &from.pixels[(((y * from.width) + first) * kChannels) + c];
        double sum = 0;
        for (Index k = 0; k < std::ssize(weights); ++k) sum += weights[k] * source[k * kChannels];
        to.pixels[(((x * to.width) + y) * kChannels) + c] =
            static_cast<std::uint8_t>(std::lround(sum / total));
      }
    }
  }
  return to;
}

}  // namespace

std::vector<std::uint8_t> ReadPicture(const std::filesystem::path& path, Index side) {
  const std::string name = Printable(path.native());
  const std::string bytes = ReadFile(path, kMostFileBytes);
  const bool png = bytes.starts_with("\x89PNG");
  if (!png && !bytes.starts_with("\xFF\xD8"))
    throw BadInput(name, " is neither JPEG nor PNG; convert or remove it");
  Picture picture = png ? DecodePng(bytes, name) : DecodeJpeg(bytes, side, name);
  if (picture.width < side && picture.height > side) {
    // Widening a tall one first would multiply its pixels.
    picture = ResizedAndTransposed(ResizedAndTransposed(picture, picture.width), side);
  }
  return ResizedAndTransposed(ResizedAndTransposed(picture, side), side).pixels;
}

}  // namespace trawl::cli
