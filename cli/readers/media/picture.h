#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "common/base/integers.h"

namespace trawl::cli {

// A JPEG or PNG file, whatever its extension says, stretched to [side][side][red, green, blue].
// What is transparent becomes white. Throws BadInput, naming the file, if it is damaged, or before
// decoding it if it has too many pixels.
std::vector<std::uint8_t> ReadPicture(const std::filesystem::path& path, Index side);

}  // namespace trawl::cli
