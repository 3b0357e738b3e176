#include "cli/readers/data/array_files.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "cli/readers/media/mat_file.h"
#include "cli/readers/media/npz_file.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/dataset/training_data.h"

namespace trawl::cli {
namespace {

using Names = std::vector<std::string>;
using Labels = std::vector<std::int32_t>;

std::string Describe(const std::vector<Index>& shape) {
  std::string text;
  for (const Index size : shape) text += Concat(text.empty() ? "" : ", ", size);
  return "[" + text + "]";
}

// The one of that name in any letter case, or else the only one that starts with it, as XTrain
// does.
std::optional<std::string> Find(const Names& names, std::string_view wanted) {
  Names found;
  for (const std::string& name : names) {
    if (Lowercase(name) == Lowercase(wanted)) return name;
    if (Lowercase(name).starts_with(Lowercase(wanted))) found.push_back(name);
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

// The spec's choice for `key`, if it makes one, or else the usual name.
std::string Require(const Names& names, const std::string& chosen, std::string_view usual,
                    std::string_view key, const std::string& file) {
  const std::string_view wanted = chosen.empty() ? usual : chosen;
  if (const std::optional<std::string> name = Find(names, wanted)) return *name;
  std::string held;
  for (const std::string& name : names) held += Concat(held.empty() ? "" : ", ", Quoted(name));
  throw BadInput(file, " has no one array named ", Quoted(wanted), "; it holds ",
                 held.empty() ? "none" : held, ", so name yours with data.", key);
}

std::string InputsIn(const Names& names, const Reading& reading, const std::string& file) {
  return Require(names, reading.features.size() == 1 ? reading.features[0] : "", "x", "features",
                 file);
}

// Turns arrays' elements into classes.
class Classes {
 public:
  Classes(Collection& collection, std::string where)
      : collection_(collection), where_(std::move(where)) {}

  // `y` has a class for each of `count` things, or a row of zeros and a one. Empty if it has
  // neither.
  Labels Of(const Array& y, Index count) {
    Labels labels;
    if (y.size() == count) {
      for (const std::string& word : y.words) labels.push_back(Named(word));
      for (const float number : y.numbers) labels.push_back(Numbered(number));
    } else if (y.rank() > 1 && y.words.empty() && y.size() == count * y.shape.back()) {
      for (Index i = 0; i < count; ++i) {
        const auto row = std::span(y.numbers).subspan(i * y.shape.back(), y.shape.back());
        const Index ones = std::ranges::count(row, 1.0F);
        if (ones > 1 || ones + std::ranges::count(row, 0.0F) != std::ssize(row)) return {};
        labels.push_back(
            ones == 0 ? TrainingData::kNoLabel
                      : Numbered(static_cast<float>(std::ranges::find(row, 1.0F) - row.begin())));
      }
    }
    return labels;
  }

 private:
  std::int32_t Named(const std::string& word) {
    const bool gap =
        word.empty() || std::ranges::count(collection_.reading.dialect.missing, word) > 0;
    return gap ? TrainingData::kNoLabel : collection_.ClassOf(word, where_);
  }

  std::int32_t Numbered(float number) {
    constexpr float kLargestExact = 1 << 24;
    if (std::isnan(number)) return TrainingData::kNoLabel;
    if (const auto known = numbered_.find(number); known != numbered_.end()) return known->second;
    if (number != std::floor(number) || std::abs(number) >= kLargestExact) {
      throw BadInput(where_, " has the class ", number,
                     "; a class is a small whole number or a word");
    }
    return numbered_[number] = Named(std::to_string(std::lround(number)));
  }

  Collection& collection_;
  std::string where_;
  std::map<float, std::int32_t> numbered_;
};

void RequireClass(const Example& example, const Collection& collection, const std::string& where) {
  if (collection.reading.task == Task::kClassify &&
      example.labels == Labels{TrainingData::kNoLabel}) {
    throw BadInput(where, " has no class; give it one, or remove it");
  }
}

// [sequences][steps]: whether each is real, and not padding.
std::vector<bool> RealSteps(const NpzFile& npz, Index sequences, Index steps,
                            const std::string& file) {
  std::vector<bool> real(sequences * steps, true);
  if (const std::optional<std::string> mask_name = Find(npz.names(), "mask")) {
    const Array mask = npz.Read(*mask_name);
    if (mask.numbers.size() != real.size()) {
      throw BadInput(file, ": 'mask' has the shape ", Describe(mask.shape), ", and needs ",
                     Describe({sequences, steps}));
    }
    std::transform(mask.numbers.begin(), mask.numbers.end(), real.begin(),
                   [](float x) { return x != 0; });
  } else if (const std::optional<std::string> name = Find(npz.names(), "length")) {
    const std::vector<float> lengths = npz.Read(*name).numbers;
    const auto fits = [&](float length) {
      return length >= 1 && length <= static_cast<float>(steps);
    };
    if (std::ssize(lengths) != sequences || !std::ranges::all_of(lengths, fits)) {
      throw BadInput(file, ": ", Quoted(*name), " needs a number from 1 to ", steps,
                     " for each of ", FormatCount(sequences, "sequence"));
    }
    for (Index at = 0; at < std::ssize(real); ++at)
      real[at] = at % steps < std::lround(lengths[at / steps]);
  }
  return real;
}

// Brings `x` to [sequences][steps][columns]. Without a third axis it has either one column or, for
// a labeller, one sequence.
void FitAxes(const Array& y, const Collection& collection, const std::string& file, Array& x) {
  if (x.rank() == 2) {
    const bool one_column = collection.labelled()
                                ? y.size() != x.shape[0]
                                : collection.columns().size() == 1 && x.shape[1] > 1;
    const bool one_sequence = collection.reading.task == Task::kLabel && !one_column;
    x.shape.insert(one_sequence ? x.shape.begin() : x.shape.end(), 1);
  }
  if (x.rank() != 3 || x.numbers.empty()) {
    throw BadInput(file, ": the inputs have the shape ", Describe(x.shape),
                   ", and must be numbers, as [sequences, steps, columns]");
  }
}

Array Transposed(const Array& matrix) {
  const std::vector shape{matrix.shape[1], matrix.shape[0]};
  return {.shape = shape, .numbers = RowMajor(matrix.numbers, shape)};
}

// MATLAB's own layers take [columns][steps], which stands unless something rules it out.
bool HasStepsFirst(const std::vector<Array>& x, const std::vector<Array>& y,
                   const Collection& collection) {
  const auto fits = [&](Index column_axis) {
    const Index columns =
        collection.columns().empty() ? x[0].shape[column_axis] : std::ssize(collection.columns());
    for (std::size_t s = 0; s < x.size(); ++s) {
      if (x[s].shape[column_axis] != columns) return false;
      if (collection.reading.task == Task::kLabel && s < y.size() &&
          std::ranges::count(y[s].shape, x[s].shape[1 - column_axis]) == 0)
        return false;
    }
    return true;
  };
  const auto [rows, columns] = std::pair(x[0].shape[0], x[0].shape[1]);
  return fits(1) && (!fits(0) || (columns == 1 && rows > 1));
}

// A class for each sequence comes as a cell each, or as one vector or matrix.
std::vector<Array> OnePerSequence(std::vector<Array> y, Index sequences) {
  if (y.size() != 1 || sequences == 1) return y;
  const Array all = y[0].shape[0] == sequences ? y[0] : Transposed(y[0]);
  const Index width = all.shape[1];
  y.assign(all.shape[0], {.shape = {1, width}});
  for (Index s = 0; s < std::ssize(y); ++s)
    y[s].numbers.assign(all.numbers.begin() + (s * width), all.numbers.begin() + ((s + 1) * width));
  return y;
}

}  // namespace

void CollectNpz(const std::filesystem::path& path, Collection& collection) {
  const std::string file = Printable(path.native());
  const bool every_step = collection.reading.task == Task::kLabel;
  const NpzFile npz(path);
  Array x = npz.Read(InputsIn(npz.names(), collection.reading, file));
  const Array y =
      collection.labelled()
          ? npz.Read(Require(npz.names(), collection.reading.target, "y", "target", file))
          : Array();
  FitAxes(y, collection, file, x);
  const Index sequences = x.shape[0];
  const Index steps = x.shape[1];
  const Index columns = x.shape[2];
  collection.ExpectColumns(columns, file);
  const Labels labels = Classes(collection, file).Of(y, every_step ? sequences * steps : sequences);
  if (collection.labelled() && labels.empty()) {
    throw BadInput(
        file, ": the classes have the shape ", Describe(y.shape), " and the inputs ",
        Describe(x.shape),
        "; task classify needs a class for each sequence, and task label one for each step");
  }

  const std::vector<bool> real = RealSteps(npz, sequences, steps, file);
  for (Index s = 0; s < sequences; ++s) {
    Example example{.name = std::to_string(s + 1), .steps = 0};
    if (collection.labelled() && !every_step) example.labels = {labels[s]};
    for (Index at = s * steps; at < (s + 1) * steps; ++at) {
      if (!real[at]) continue;
      ++example.steps;
      std::copy_n(&x.numbers[at * columns], columns, std::back_inserter(example.values));
      if (collection.labelled() && every_step) example.labels.push_back(labels[at]);
    }
    const std::string where = Concat(file, ": sequence ", s + 1);
    RequireClass(example, collection, where);
    collection.Add(std::move(example), where);
  }
}

void CollectMat(const std::filesystem::path& path, Collection& collection) {
  const std::string file = Printable(path.native());
  const bool every_step = collection.reading.task == Task::kLabel;
  const MatFile mat(path);
  std::vector<Array> x = mat.Read(InputsIn(mat.names(), collection.reading, file));
  if (x.empty()) throw BadInput(file, ": the cell array of inputs is empty");
  std::vector<Array> y;
  if (collection.labelled()) {
    y = mat.Read(Require(mat.names(), collection.reading.target, "y", "target", file));
    if (!every_step) y = OnePerSequence(std::move(y), std::ssize(x));
    if (y.size() != x.size()) {
      throw BadInput(file, " has inputs for ", FormatCount(std::ssize(x), "sequence"),
                     ", but classes for ", FormatCount(std::ssize(y)));
    }
  }

  const bool steps_first = HasStepsFirst(x, y, collection);
  Classes classes(collection, file);
  for (std::size_t s = 0; s < x.size(); ++s) {
    const std::string where = Concat(file, ": cell ", s + 1);
    Array rows = steps_first ? std::move(x[s]) : Transposed(std::exchange(x[s], {}));
    collection.ExpectColumns(rows.shape[1], where);
    Example example{
        .name = std::to_string(s + 1), .steps = rows.shape[0], .values = std::move(rows.numbers)};
    if (collection.labelled()) {
      const Index count = every_step ? example.steps : 1;
      example.labels = classes.Of(y[s].shape[0] == count ? y[s] : Transposed(y[s]), count);
      if (std::ssize(example.labels) != count) {
        throw BadInput(
            where, " has ", FormatCount(example.steps, "step"), " and classes of the shape ",
            Describe(y[s].shape),
            "; task classify needs a class for each cell, and task label one for each step");
      }
    }
    RequireClass(example, collection, where);
    collection.Add(std::move(example), where);
  }
}

}  // namespace trawl::cli
