#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <string>
#include <vector>

#include "common/os/scratch_folder.h"
#include "ingest/tables/table.h"
#include "ingest/time/stamps.h"
#include "tests/ingest/refusal.h"

namespace trawl::ingest {

inline Table ReadCsv(const std::string& text, const std::vector<std::string>& columns = {"close"},
                     const Dialect& dialect = {}) {
  const ScratchFolder folder;
  std::ofstream(folder.path() / "a.csv") << text;
  return ReadTable({.path = folder.path() / "a.csv", .columns = columns, .dialect = dialect});
}

inline std::vector<double> Values(const std::string& text, const std::string& column = "close",
                                  const Dialect& dialect = {}) {
  return ReadCsv(text, {column}, dialect).columns.at(0).values;
}

inline std::string Refusal(const std::string& text,
                           const std::vector<std::string>& columns = {"close"}) {
  return RefusalOf([&] { ReadCsv(text, columns); });
}

inline Index Day(Index year, Index month = 1, Index day = 1) {
  return Midnight(year, month, day).value_or(0);
}

// A message that names this line of the file, and has these words.
inline auto Says(Index line, const std::string& words) {
  return AllOf(testing::HasSubstr(Concat("a.csv:", line, ": ")), testing::HasSubstr(words));
}

}  // namespace trawl::ingest
