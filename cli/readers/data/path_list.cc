#include "cli/readers/data/path_list.h"

#include <algorithm>
#include <array>
#include <utility>

#include "cli/readers/data/files.h"
#include "cli/readers/table/layout.h"
#include "cli/readers/table/row_reader.h"
#include "cli/readers/table/text_file.h"
#include "common/base/text.h"

namespace trawl::cli {
namespace {

bool IsPath(std::string_view cell) {
  const FileKind kind = KindOf(cell);
  return kind == FileKind::kSound || kind == FileKind::kPicture || kind == FileKind::kTable;
}

// Where a list starts, as one separator would have it.
struct Start {
  char separator = ',';
  Index line = 0;  // Of the first row with a path; 0 if there is none.
  std::size_t path = 0;
  std::vector<std::string> cells;
  std::vector<std::string> header;  // The row above.
};

Start FindStart(const std::string& head, char separator) {
  constexpr Index kMostHeadings = 100;
  RowReader reader(head, [](std::string& /*text*/) { return false; }, separator);
  Start start{.separator = separator};
  for (const Row* row = reader.Next(); row != nullptr && row->line <= kMostHeadings;
       row = reader.Next()) {
    if (row->blank() || (*row)[0].starts_with('#')) continue;
    start.header = std::exchange(start.cells, {row->cells.begin(), row->cells.end()});
    start.path = std::ranges::find_if(start.cells, IsPath) - start.cells.begin();
    if (start.path == start.cells.size()) continue;
    start.line = row->line;
    return start;
  }
  return {};
}

std::size_t FindLabels(const Start& start, const std::string& target, const Remarks& remarks) {
  Layout layout{.header_line = start.header.size() == start.cells.size() ? start.line - 1 : 0};
  layout.columns.resize(start.cells.size());
  for (std::size_t c = 0; layout.header_line != 0 && c < start.header.size(); ++c)
    layout.columns[c].name = start.header[c];
  if (!target.empty()) return layout.Find(target, remarks);

  constexpr auto kUsual = std::to_array<std::string_view>({"label", "class", "category", "target"});
  std::vector<std::size_t> named;
  std::vector<std::size_t> others;
  for (std::size_t c = 0; c < layout.columns.size(); ++c) {
    const std::string& name = layout.columns[c].name;
    if (std::ranges::count(kUsual, Folded(name)) > 0) named.push_back(c);
    // pandas leaves its index unnamed.
    if (c != start.path && (layout.header_line != 0 ? !name.empty() : !start.cells[c].empty()))
      others.push_back(c);
  }
  if (named.size() == 1) return named[0];
  if (others.size() == 1) return others[0];
  throw remarks.Refusal(start.line,
                        others.empty()
                            ? "this path has no class beside it; add a column of them"
                            : "several columns could be the classes; name one with data.target");
}

}  // namespace

std::vector<Entry> ReadPathList(const std::filesystem::path& list, const Collection& collection) {
  const Dialect& dialect = collection.reading.dialect;
  TextFile file(list, dialect.encoding);
  const Remarks remarks{.file = file.name()};
  std::string head;
  file.ReadInto(head);
  Start start;
  for (const Separator& separator : kSeparators) {
    if (!dialect.separator.empty() && dialect.separator != separator.name) continue;
    if (Start other = FindStart(head, separator.mark); other.cells.size() > start.cells.size())
      start = std::move(other);
  }
  if (start.line == 0) return {};
  const std::size_t labels =
      collection.labelled() ? FindLabels(start, collection.reading.target, remarks) : 0;

  std::vector<Entry> entries;
  RowReader reader(
      std::move(head), [&file](std::string& text) { return file.ReadInto(text); }, start.separator);
  while (const Row* row = reader.Next()) {
    if (row->line < start.line || row->blank() || (*row)[0].starts_with('#') ||
        std::ranges::equal(row->cells, start.header))
      continue;
    std::string path((*row)[start.path]);
    std::ranges::replace(path, '\\', '/');
    if (std::error_code unseen; !is_regular_file(list.parent_path() / path, unseen)) {
      throw remarks.Refusal(row->line, "there is no file ", Quoted(path),
                            "; a path is relative to the list's folder");
    }
    entries.push_back(
        {.path = path, .label = std::string(collection.labelled() ? (*row)[labels] : "")});
    if (collection.labelled() && entries.back().label.empty())
      throw remarks.Refusal(row->line, Quoted(path),
                            " has no class; give it one, or remove the row");
    if (std::ssize(entries) > kMostFiles)
      throw remarks.Refusal(0, "a list may name at most ", FormatCount(kMostFiles, "file"));
  }
  if (reader.endless_line() != 0)
    throw remarks.Refusal(reader.endless_line(),
                          "this row does not end; look for a quote that is not closed");
  return entries;
}

}  // namespace trawl::cli
