#pragma once

#include <gmock/gmock.h>

#include <string>

#include "common/base/error.h"

namespace trawl {

// Matches a function that throws an Error of this kind, with `words` in its message.
inline auto ThrowsError(Error::Kind kind, const std::string& words) {
  return ::testing::Throws<Error>(
      ::testing::AllOf(::testing::Property(&Error::kind, kind),
                       ::testing::Property(&Error::what, ::testing::HasSubstr(words))));
}

inline auto ThrowsBadInput(const std::string& words) {
  return ThrowsError(Error::Kind::kBadInput, words);
}

inline auto ThrowsFailure(const std::string& words) {
  return ThrowsError(Error::Kind::kFailure, words);
}

}  // namespace trawl
