#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "common/data/dataset.h"
#include "common/model/checkpoint.h"
#include "common/net/limits.h"
#include "common/net/sha256.h"
#include "common/spec/recipes.h"
#include "common/spec/spec.h"
#include "common/spec/values.h"
#include "trawl/v1/worker.pb.h"

namespace trawl::coordinator {

inline constexpr DatasetShape kShape{.split = {.train = 1060, .validation = 200, .test = 100}};
inline constexpr Index kTrainingWindows = 1000;  // With the default window.

inline void AddChoices(v1::Spec& spec, std::string_view name, std::initializer_list<Index> values) {
  v1::Parameter& parameter = *spec.add_parameters();
  parameter.set_name(name);
  for (const Index value : values) *parameter.mutable_choices()->add_values() = IntegerValue(value);
}

inline void AddRange(v1::Spec& spec, std::string_view name, v1::Range::Distribution distribution,
                     double min, double max) {
  v1::Parameter& parameter = *spec.add_parameters();
  parameter.set_name(name);
  parameter.mutable_range()->set_distribution(distribution);
  parameter.mutable_range()->set_min(min);
  parameter.mutable_range()->set_max(max);
}

// Makes the spec's last parameter conditional.
inline void AddCondition(v1::Spec& spec, std::string_view parent, const v1::Value& value) {
  v1::Condition& condition = *spec.mutable_parameters()->rbegin()->add_conditions();
  condition.set_parameter(parent);
  *condition.add_values() = value;
}

// Adds a start point to a spec whose only parameter, besides `epochs`, is `neurons`.
inline void StartWith(v1::Spec& spec, Index neurons) {
  (*spec.add_start_with()->mutable_values())["neurons"] = IntegerValue(neurons);
}

inline v1::Spec Grid(std::initializer_list<Index> neurons, std::initializer_list<Index> epochs) {
  v1::Spec spec = DefaultSpec();
  spec.set_name("grid");
  AddChoices(spec, "neurons", neurons);
  AddChoices(spec, "epochs", epochs);
  return spec;
}

inline Index Neurons(const v1::Point& point) { return point.values().at("neurons").integer(); }

// For a run of this job's, with `epochs` and then half of the next behind it.
inline v1::Checkpoint CheckpointAfter(const v1::TrainingJob& job, Index epochs) {
  const WeightsLayout layout(MakeRecipe(job.point(), kShape, 0).model);
  const std::vector<float> zeros(layout.size);
  v1::Checkpoint checkpoint;
  checkpoint.set_data(EncodeCheckpoint(
      layout, {.model = {zeros, zeros, zeros}, .position = {.epochs = epochs, .steps = 16}}));
  checkpoint.set_hash(Sha256(checkpoint.data()));
  checkpoint.set_epochs(epochs);
  checkpoint.set_samples((epochs * kTrainingWindows) + (kTrainingWindows / 2));
  return checkpoint;
}

inline v1::WorkerProfile Profile(const std::string& id, Index slots, double memory_bytes = 1e12) {
  v1::WorkerProfile profile;
  profile.set_id(id);
  profile.set_name("host-" + id);
  profile.set_protocol(kProtocolVersion);
  profile.set_slots(slots);
  profile.set_memory_bytes(static_cast<Index>(memory_bytes));
  return profile;
}

inline v1::WorkerProfile Allowing(v1::WorkerProfile profile) {
  profile.set_allows_commands(true);
  return profile;
}

// With a core and a GPU stream of these speeds, an LSTM of under 48 units is faster on the core,
// and one of 512 is twenty times as fast on the GPU.
inline v1::WorkerProfile Cores(const std::string& id, Index slots) {
  v1::WorkerProfile profile = Profile(id, slots);
  profile.mutable_speed()->set_seconds_per_cost(2e-11);
  return profile;
}

inline v1::WorkerProfile Card(const std::string& id, Index slots, double memory_bytes = 80e9) {
  v1::WorkerProfile profile = Profile(id, slots, memory_bytes);
  profile.set_gpu("Some GPU");
  profile.mutable_speed()->set_seconds_per_step(40e-6);
  profile.mutable_speed()->set_seconds_per_cost(8e-13);
  return profile;
}

}  // namespace trawl::coordinator
