#include "ingest/datasets/text_features.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "ingest/cells/ranges.h"

namespace trawl::ingest {
namespace {

// Each category but the first makes every row of a window wider.
constexpr std::size_t kMostFeatureCategories = 32;

// How many of some rows have each category of a column.
void Count(const Dataset& dataset, Index column, RowRange rows, std::vector<Index>& counts) {
  const Index width = std::ssize(dataset.columns);
  for (Index row = rows.begin; row < rows.end; ++row)
    ++counts[static_cast<std::size_t>(dataset.values[(row * width) + column])];
}

// The commonest comes first, and those that tie are in the order of their names.
std::vector<std::string> TrainingCategories(const Dataset& dataset, Index column) {
  const std::vector<std::string>& all = dataset.features[column - 1].categories;
  std::vector<Index> counts(all.size());
  for (const Group& group : dataset.Groups()) Count(dataset, column, group.training_rows(), counts);
  std::vector<std::pair<Index, std::string>> ranked;
  for (std::size_t c = 0; c < all.size(); ++c) {
    if (counts[c] > 0) ranked.emplace_back(-counts[c], all[c]);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), kMostFeatureCategories));
  return Transformed(ranked, [](const auto& entry) { return entry.second; });
}

// Returns the place among `chosen` of each category that the column has, or 0 if it is not there.
std::vector<Index> PlacesAmong(const std::vector<std::string>& chosen, const Dataset& dataset,
                               Index column, const std::string& file,
                               std::vector<std::string>& notes) {
  const InputColumn& feature = dataset.features[column - 1];
  std::vector<Index> counts(feature.categories.size());
  Count(dataset, column, {0, dataset.rows()}, counts);
  std::vector<Index> places;
  std::vector<std::string> unseen;
  for (const std::string& category : feature.categories) {
    const auto found = std::ranges::find(chosen, category);
    if (found == chosen.end() && counts[places.size()] > 0) unseen.push_back(category);
    places.push_back(found == chosen.end() ? 0 : found - chosen.begin());
  }
  if (!unseen.empty()) {
    notes.push_back(Concat(file, ": column ", Quoted(feature.name), " has ", SomeQuoted(unseen),
                           ", unseen or too rare in training; that counts as the usual category, ",
                           Quoted(chosen.front())));
  }
  return places;
}

}  // namespace

void SpreadTextFeatures(Dataset& dataset, const Dataset* trained_on, const std::string& file,
                        std::vector<std::string>& notes) {
  if (dataset.features.empty()) return;
  const Index width = std::ssize(dataset.columns);
  std::vector<std::string> columns{dataset.columns.front()};
  // Where each column starts in a new row, and the places of its categories if it has any.
  std::vector<Index> starts(width);
  std::vector<std::vector<Index>> places(width);
  for (Index c = 1; c < width; ++c) {
    InputColumn& feature = dataset.features[c - 1];
    starts[c] = std::ssize(columns);
    if (!feature.is_text()) {
      columns.push_back(feature.name);
      continue;
    }
    std::vector<std::string> chosen = trained_on != nullptr ? trained_on->features[c - 1].categories
                                                            : TrainingCategories(dataset, c);
    places[c] = PlacesAmong(chosen, dataset, c, file, notes);
    for (std::size_t k = 1; k < chosen.size(); ++k)
      columns.push_back(Concat(feature.name, "=", chosen[k]));
    feature.categories = std::move(chosen);
  }
  const Index rows = dataset.rows();
  if (rows * std::ssize(columns) > Dataset::kMostValues) {
    throw BadInput(file, ": with a column for each category, the data passes the limit of ",
                   FormatCount(Dataset::kMostValues, "value"), "; use fewer rows or features");
  }
  std::vector<double> values(rows * columns.size());
  for (Index at = 0; at < rows * width; ++at) {
    const Index c = at % width;
    const Index start = (at / width * std::ssize(columns)) + starts[c];
    if (places[c].empty()) {
      values[start] = dataset.values[at];
    } else if (const Index place = places[c][static_cast<std::size_t>(dataset.values[at])];
               place > 0) {
      values[start + place - 1] = 1;
    }
  }
  dataset.columns = std::move(columns);
  dataset.values = std::move(values);
}

}  // namespace trawl::ingest
