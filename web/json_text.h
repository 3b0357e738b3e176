#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The page's data is put together from pieces of JSON text, so that each is written once and its
// size is known. page/data.ts describes it. The text is ASCII and has no '<', so users' words can
// neither end the element that holds it nor start another.
namespace trawl::web {

using Json = nlohmann::ordered_json;

// NaN becomes null.
std::string JsonText(const Json& json);
std::string StringText(std::string_view text);

// The entries and the members' values are JSON text.
std::string ArrayText(std::span<const std::string> entries);
std::string ObjectText(const std::vector<std::pair<std::string, std::string>>& members);

}  // namespace trawl::web
