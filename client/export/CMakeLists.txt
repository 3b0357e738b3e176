trawl_library(trawl_export
  SOURCES export.cc exported_effects.cc onnx.cc onnx_effects.cc onnx_forecast.cc onnx_graph.cc
          onnx_network.cc portable.cc safetensors.cc
  PUBLIC trawl_models
  PRIVATE nlohmann_json::nlohmann_json ONNX::onnx_proto)
trawl_optimise_less(trawl_export)
