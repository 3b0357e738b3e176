#include "ingest/specs/first_edition.h"

#include <google/protobuf/util/message_differencer.h>

#include <optional>
#include <string>
#include <vector>

#include "common/base/text.h"
#include "common/spec/domain.h"
#include "ingest/cells/amounts.h"
#include "ingest/formats/byte_stream.h"
#include "ingest/specs/parameter_reader.h"
#include "ingest/specs/point_reader.h"
#include "ingest/specs/spec_reader.h"

namespace trawl::ingest {
namespace {

using google::protobuf::util::MessageDifferencer;

// Rewrites each whole number that has an exponent as a real, so that 3e6 becomes 3000000.0.
void SpellOutExponents(YamlNode& node) {
  for (YamlNode& child : node.children) SpellOutExponents(child);
  if (node.quoted || node.text.find_first_of("eE") == std::string::npos) return;
  const std::optional<double> number = ParseReal(node.text);
  if (const std::optional<Index> whole = number ? WholeNumber(*number) : std::nullopt)
    node.text = Concat(*whole, ".0");
}

}  // namespace

bool IsFirstEditionOf(const v1::Spec& stored, v1::Spec spec, const std::filesystem::path& file) {
  if (spec.has_program()) spec.mutable_program()->clear_project_folder();
  // A pipe cannot be read a second time.
  if (MessageDifferencer::Equals(stored, spec) || !IsRegularFile(file)) return false;
  const YamlNode root = ReadSpec(file).source;
  if (const YamlNode* written = root.Find("parameters")) {
    YamlNode parameters = *written;
    SpellOutExponents(parameters);
    spec.clear_parameters();
    if (spec.has_program()) spec.mutable_program()->clear_groups();
    std::vector<std::string> notes;
    ReadParameters(parameters, spec, notes);
    ReadConditions(parameters, spec);
  }
  const YamlNode* stopping = root.Find("early_terminate");
  if (const YamlNode* min_iter = stopping == nullptr ? nullptr : stopping->Find("min_iter")) {
    v1::Hyperband& band = *spec.mutable_hyperband();
    const Index first_rung = ParseInteger(min_iter->text).value_or(0);
    if (first_rung > 0) {
      band.set_min_iter(first_rung);
      band.clear_max_iter();
      band.clear_s();
    }
  }
  return MessageDifferencer::Equals(stored, spec);
}

}  // namespace trawl::ingest
