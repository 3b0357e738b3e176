#pragma once

#include <filesystem>
#include <string_view>

namespace trawl::ingest {

// True if a file or a folder of this name usually holds credentials.
bool IsSecretName(const std::filesystem::path& name);

// True if the text has a private key, a token of a well-known service, or a literal value for a
// setting such as `api_key` or `password`.
bool HoldsSecret(std::string_view text);

// True if the file at `path` in `folder` seems to hold credentials, and the pattern that matched it
// names neither that file nor its kind. A file is judged by its name, by the name that it links to,
// and by its text. Of a file over 1 MB, only the start is read.
bool IsUnnamedSecret(const std::filesystem::path& folder, const std::filesystem::path& path,
                     const std::filesystem::path& pattern);

}  // namespace trawl::ingest
