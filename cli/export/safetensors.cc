#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/export/export.h"
#include "cli/export/portable.h"
#include "common/base/error.h"

namespace trawl::cli {
namespace {

using Json = nlohmann::json;

// The header's size, a header of JSON, and the tensors end to end.
class Safetensors {
 public:
  void Add(const std::string& name, const std::vector<Index>& shape,
           std::span<const float> values) {
    const std::size_t start = data_.size();
    data_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    header_[name] = {{"dtype", "F32"}, {"shape", shape}, {"data_offsets", {start, data_.size()}}};
  }

  std::string Finish(const Json& about) && {
    header_["__metadata__"] = {{"format", "pt"}, {"trawl", Dump(about)}};
    std::string header = header_.dump();
    header.resize(RoundUp(std::ssize(header), sizeof(std::uint64_t)), ' ');
    const std::uint64_t size = header.size();
    return std::string(reinterpret_cast<const char*>(&size), sizeof size) + header + data_;
  }

 private:
  Json header_;
  std::string data_;
};

// A class of torch.nn, and its keyword arguments.
Json Module(const char* name, const Json& arguments) { return Json::array({name, arguments}); }

Json RecurrentModule(const Architecture& model, const Layer& layer, Index inputs) {
  Json arguments{{"input_size", inputs},
                 {"hidden_size", layer.units},
                 {"bidirectional", model.body.bidirectional},
                 {"batch_first", true}};
  if (model.body.cell != Cell::kRnn)
    return Module(model.body.cell == Cell::kGru ? "GRU" : "LSTM", arguments);
  arguments["nonlinearity"] = layer.activation == Activation::kRelu ? "relu" : "tanh";
  return Module("RNN", arguments);
}

class Exporter {
 public:
  explicit Exporter(const TrainedModel& model)
      : model_(model),
        architecture_(model.recipe.model),
        layout_(architecture_),
        about_(About(model)) {}

  std::string Export() && {
    if (layout_.embedding) AddEmbedding(layout_.tensors[*layout_.embedding]);
    for (const AffineTensors& convolution : layout_.convolutions) AddConvolution(convolution);
    for (std::size_t l = 0; l < layout_.cells.size(); ++l) AddRecurrent(l);
    AddHead();
    return std::move(file_).Finish(about_);
  }

 private:
  void Add(const std::string& name, TensorId id) {
    const TensorSpec& tensor = layout_.tensors[id];
    std::vector<Index> shape{tensor.columns.size()};
    if (tensor.role == TensorSpec::Role::kFilters) {
      shape.insert(shape.end(),
                   {tensor.rows.blocks, architecture_.body.kernel, architecture_.body.kernel});
    } else if (tensor.is_kernel()) {
      shape.push_back(tensor.rows.size());
    }
    file_.Add(name, shape, Transposed(tensor, model_.weights));
  }

  // To the list of that name.
  void AddAffine(const char* list, const AffineTensors& tensors, const Json& module) {
    Add(Concat(list, ".", about_[list].size(), ".weight"), tensors.kernel);
    Add(Concat(list, ".", about_[list].size(), ".bias"), tensors.bias);
    about_[list].push_back(module);
  }

  void AddEmbedding(const TensorSpec& tensor) {
    file_.Add("layers.0.weight", {tensor.rows.size(), tensor.columns.size()},
              std::span(model_.weights).subspan(tensor.offset, tensor.size()));
    about_["layers"].push_back(Module("Embedding", {{"num_embeddings", tensor.rows.size()},
                                                    {"embedding_dim", tensor.columns.size()}}));
  }

  void AddConvolution(const AffineTensors& convolution) {
    const TensorSpec& filters = layout_.tensors[convolution.kernel];
    AddAffine("layers", convolution,
              Module("Conv2d", {{"in_channels", filters.rows.blocks},
                                {"out_channels", filters.columns.size()},
                                {"kernel_size", architecture_.body.kernel},
                                {"padding", "same"}}));
    about_["layers"].push_back(Module("ReLU", Json::object()));
    about_["layers"].push_back(Module("MaxPool2d", {{"kernel_size", 2}}));
  }

  void AddRecurrent(std::size_t l) {
    const TensorSpec& kernel = layout_.tensors[layout_.cells[l][0].input.kernel];
    for (Index d = 0; d < architecture_.directions(); ++d) {
      const CellTensors& cell = layout_.cells[l][d];
      const auto name = [&](const char* part) {
        return Concat("layers.", about_["layers"].size(), ".", part,
                      d == 0 ? "_l0" : "_l0_reverse");
      };
      Add(name("weight_ih"), cell.input.kernel);
      Add(name("weight_hh"), cell.recurrent);
      Add(name("bias_ih"), cell.input.bias);
      if (cell.extra) {
        Add(name("bias_hh"), *cell.extra);
      } else {
        file_.Add(name("bias_hh"), {kernel.columns.size()},
                  std::vector<float>(kernel.columns.size()));
      }
    }
    about_["layers"].push_back(
        RecurrentModule(architecture_, architecture_.body.layers[l], kernel.rows.size()));
  }

  void AddHead() {
    for (const AffineTensors& dense : layout_.head) {
      if (&dense != layout_.head.data()) about_["head"].push_back(Module("ReLU", Json::object()));
      const TensorSpec& kernel = layout_.tensors[dense.kernel];
      AddAffine("head", dense,
                Module("Linear", {{"in_features", kernel.rows.size()},
                                  {"out_features", kernel.columns.size()}}));
    }
  }

  const TrainedModel& model_;
  const Architecture& architecture_;
  const WeightsLayout layout_;
  Json about_;
  Safetensors file_;
};

}  // namespace

void RequireTorchModule(const Architecture& model) {
  const bool relu =
      std::ranges::count(model.body.layers, Activation::kRelu, &Layer::activation) > 0;
  if (model.body.cell == Cell::kPeepholeLstm || (relu && model.body.cell != Cell::kRnn)) {
    throw BadInput(
        "torch.nn has no ",
        model.body.cell == Cell::kPeepholeLstm ? "peephole LSTM" : "LSTM or GRU with relu",
        "; export this model with --format onnx");
  }
}

std::string ToSafetensors(const TrainedModel& model) {
  RequireTorchModule(model.recipe.model);
  return Exporter(model).Export();
}

}  // namespace trawl::cli
