#include "coordinator/fleet/cards.h"

#include <algorithm>
#include <cmath>

namespace trawl::coordinator {
namespace {

constexpr double kMostCoresPerGpu = 4;
// Six runs of `gpus: 0.167` fit on a card, as whoever wrote that meant.
constexpr double kFullLoad = 1.005;

}  // namespace

double GpusOfRun(const v1::Program& program, const v1::WorkerProfile& worker) {
  if (program.has_gpus()) return program.gpus();
  const bool wants_cpu = std::ranges::count(program.labels(), "cpu") > 0;
  return worker.cards().empty() || wants_cpu ? 0 : 1;
}

Index CoresOfRun(const v1::Program& program, const v1::WorkerProfile& worker) {
  Index cores = program.cores();
  if (cores == 0 && !worker.cards().empty()) {
    const double fair = static_cast<double>(worker.slots()) / worker.cards_size();
    cores = static_cast<Index>(GpusOfRun(program, worker) * std::min(fair, kMostCoresPerGpu));
  }
  return std::clamp<Index>(cores, 1, worker.slots());
}

CardLoads::CardLoads(const v1::WorkerProfile& worker) {
  for (const v1::Card& card : worker.cards()) loads_.push_back({.uuid = &card.uuid()});
}

void CardLoads::Add(std::span<const std::string> uuids, double gpus) {
  for (Load& load : loads_) {
    if (std::ranges::count(uuids, *load.uuid) > 0) load.taken += std::min(gpus, 1.0);
  }
}

bool CardLoads::IsAnyTaken() const {
  return std::ranges::any_of(loads_, [](const Load& load) { return load.taken > 0; });
}

std::optional<std::vector<std::string>> CardLoads::Choose(double gpus) const {
  const auto count = static_cast<std::size_t>(std::ceil(gpus));
  if (count > loads_.size()) return std::nullopt;
  std::vector<Load> lightest = loads_;
  std::ranges::stable_sort(lightest, {}, &Load::taken);
  std::vector<std::string> uuids;
  for (const Load& load : std::span(lightest).first(count)) {
    if (load.taken + std::min(gpus, 1.0) > kFullLoad) return std::nullopt;
    uuids.push_back(*load.uuid);
  }
  return uuids;
}

}  // namespace trawl::coordinator
