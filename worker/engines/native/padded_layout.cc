#include "worker/engines/native/padded_layout.h"

#include <algorithm>

namespace trawl::native {
namespace {

// Wide panels use the registers best. Narrower ones are chosen if they avoid a last panel of one
// vector, or if they divide the matrix evenly and are still three wide.
Index PanelVectors(Index vectors, Index widest) {
  if (vectors <= widest || vectors % widest == 0) return std::min(vectors, widest);
  const Index narrower = widest - 1;
  const bool avoids_one = vectors % widest == 1 && vectors % narrower != 1;
  return avoids_one || (narrower >= 3 && vectors % narrower == 0) ? narrower : widest;
}

}  // namespace

PaddedLayout::PaddedLayout(const Architecture& model, Index lanes, Index widest_panel)
    : plain_(model), lanes_(lanes), widest_panel_(widest_panel) {
  const auto reads_the_data = [&](TensorId id) {
    if (plain_.linear && id == plain_.linear->kernel) return true;
    const auto is_input = [id](const CellTensors& cell) { return cell.input.kernel == id; };
    return !plain_.embedding && std::ranges::any_of(plain_.cells[0], is_input);
  };
  for (TensorId id = 0; id < plain_.tensors.size(); ++id) {
    const TensorSpec& tensor = plain_.tensors[id];
    const Index rows = Position(tensor.rows, tensor.rows.size() - 1) + 1;
    const bool transposed = tensor.is_kernel() && !reads_the_data(id);
    tensors_.push_back(
        Append(tensor.rows, transposed ? RoundUp(rows, 4) : rows, tensor.columns, size_));
    const Index columns = tensors_.back().shape.columns;
    transposed_.push_back(
        transposed ? Append(tensor.columns, columns, tensor.rows, transposed_size_) : Place{});
  }
}

PaddedLayout::Place PaddedLayout::Append(Axis rows, Index stored_rows, Axis columns,
                                         Index& end) const {
  const Index vectors = columns.blocks * Width(columns.units) / lanes_;
  const Index panel_vectors = PanelVectors(vectors, widest_panel_);
  const Place place{.offset = end,
                    .shape = {.rows = Position(rows, rows.size() - 1) + 1,
                              .stored_rows = stored_rows,
                              .columns = vectors * lanes_,
                              .panel_columns = panel_vectors * lanes_}};
  end += place.shape.size();
  return place;
}

Index PaddedLayout::Position(Axis axis, Index index) const {
  return (index / axis.units * Width(axis.units)) + (index % axis.units);
}

template <typename Visit>
void PaddedLayout::ForEachWeight(const Buffer& padded, Visit visit) const {
  std::vector<float*> column_tops;
  for (TensorId id = 0; id < plain_.tensors.size(); ++id) {
    const TensorSpec& tensor = plain_.tensors[id];
    const Panels panels = Tensor(padded, id);
    column_tops.clear();
    for (Index c = 0; c < tensor.columns.size(); ++c) {
      column_tops.push_back(panels.at(0, Position(tensor.columns, c)));
    }
    Index index = tensor.offset;
    for (Index r = 0; r < tensor.rows.size(); ++r) {
      const Index down = Position(tensor.rows, r) * panels.panel_columns;
      for (float* top : column_tops) visit(index++, top[down]);
    }
  }
}

void PaddedLayout::Pad(std::span<const float> plain, const Buffer& padded) const {
  ForEachWeight(padded, [&](Index index, float& weight) { weight = plain[index]; });
}

std::vector<float> PaddedLayout::Unpad(const Buffer& padded) const {
  std::vector<float> plain(plain_.size);
  ForEachWeight(padded, [&](Index index, float weight) { plain[index] = weight; });
  return plain;
}

}  // namespace trawl::native
