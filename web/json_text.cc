#include "web/json_text.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>

namespace trawl::web {

std::string JsonText(const Json& json) {
  return absl::StrReplaceAll(
      json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace),
      {{"<", "\\u003c"}});
}

std::string StringText(std::string_view text) { return JsonText(text); }

std::string ArrayText(std::span<const std::string> entries) {
  return "[" + absl::StrJoin(entries, ",") + "]";
}

std::string ObjectText(const std::vector<std::pair<std::string, std::string>>& members) {
  std::string text = "{";
  for (const auto& [name, value] : members)
    text.append(text.size() > 1 ? "," : "").append(StringText(name)).append(":").append(value);
  return text.append("}");
}

}  // namespace trawl::web
