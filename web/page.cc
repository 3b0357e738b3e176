#include "web/page.h"

#include <absl/strings/escaping.h>

#include <initializer_list>
#include <utility>

#include "common/base/error.h"
#include "common/net/sha256.h"
#include "web/assets.h"

namespace trawl::web {
namespace {

// Names an inline script or style sheet in a policy.
std::string HashSource(std::string_view text) {
  std::string digest;
  if (!absl::HexStringToBytes(Sha256(text), &digest)) throw Failure("a hash is not hexadecimal");
  return Concat("'sha256-", absl::Base64Escape(digest), "'");
}

}  // namespace

std::string PolicyOf(PageKind kind) {
  return Concat("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; ",
                "script-src ", HashSource(kTrawlPageJs), "; style-src ", HashSource(kTrawlPageCss),
                kind == PageKind::kLive ? "; connect-src 'self'" : "");
}

std::string RenderPage(PageKind kind, std::string_view data) {
  const std::string policy = PolicyOf(kind);
  // The slots are in the template's order. What has been filled in is never searched.
  const std::initializer_list<std::pair<std::string_view, std::string_view>> slots{
      {"/* policy */", policy},
      {"/* page.css */", kTrawlPageCss},
      {"/* data */", data},
      {"/* page.js */", kTrawlPageJs}};
  std::string page;
  std::string_view rest = kTrawlPageHtml;
  for (const auto& [mark, filling] : slots) {
    const std::size_t at = rest.find(mark);
    page.append(rest.substr(0, at)).append(filling);
    rest = rest.substr(at + mark.size());
  }
  return page.append(rest);
}

}  // namespace trawl::web
