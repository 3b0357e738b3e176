#include "worker/agent/device_agents.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <future>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "common/net/random_hex.h"
#include "common/os/files.h"
#include "worker/agent/agent.h"
#include "worker/gpu/nvml.h"
#include "worker/gpu/survey.h"
#include "worker/gpu/visible_cards.h"
#include "worker/runner/blocking_queue.h"

namespace trawl::worker {
namespace {

// The threads that feed a card get this many cores.
constexpr Index kCoresPerGpu = 2;
constexpr Index kIdBytes = 8;

v1::Card Describe(const Survey::Card& surveyed) {
  v1::Card card;
  card.set_uuid(surveyed.uuid());
  card.set_name(surveyed.name());
  return card;
}

class DeviceAgents {
 public:
  DeviceAgents(CoordinatorLink& coordinator, const CommandLine& line,
               const v1::WorkerProfile& machine, StatusBoard& board, std::stop_source stop)
      : coordinator_(coordinator),
        line_(line),
        machine_(machine),
        board_(board),
        stop_(std::move(stop)) {}

  void Run() {
    std::vector<Survey::Card> cards;
    if (line_.device.kind != DeviceChoice::Kind::kCpu && exists(GpuModulePath(OwnExecutable()))) {
      cards = Find(line_.device);
    }
    if (stop_.stop_requested()) return;
    // The cores join last, so that they do not take the runs that are a GPU's.
    std::vector<std::future<void>> agents;
    agents.reserve(cards.size() + 1);
    for (const Survey::Card& card : cards) agents.push_back(Start([&] { ServeCard(card); }));
    agents.push_back(Start([&] { Serve(OptionsForCores(cards)); }));
    for (std::future<void>& agent : agents) agent.get();
  }

 private:
  std::vector<Survey::Card> Find(const DeviceChoice& choice) const {
    return FindCards(SurveyCommand(OwnExecutable(), choice, line_.runs_per_gpu), choice,
                     stop_.get_token());
  }

  // Returns once the agent has tried its first heartbeat.
  std::future<void> Start(std::function<void()> serve) {
    std::future<void> agent = std::async(std::launch::async, [this, serve = std::move(serve)] {
      try {
        serve();
      } catch (...) {
        stop_.request_stop();
        throw;
      }
    });
    first_heartbeats_.Take(stop_.get_token());
    return agent;
  }

  Departure Serve(AgentOptions options) {
    v1::WorkerProfile& profile = options.profile;
    profile.set_id(RandomHex(kIdBytes));
    if (profile.gpu().empty()) profile.add_labels("cpu");
    if (!profile.gpu().empty() || !profile.cards().empty()) profile.add_labels("gpu");
    options.cache = DatasetCache(line_.cache, line_.cache_bytes);
    options.stall_limit = line_.stall_limit;
    options.on_status = [this, first = true](AgentStatus status) mutable {
      board_.Post(std::move(status));
      if (std::exchange(first, false)) first_heartbeats_.Post({});
    };
    const bool gpu = !profile.gpu().empty();
    spdlog::info(
        "{} offers {} ({}) and {} to {}{}", Printable(profile.name()),
        FormatCount(profile.slots(), gpu ? "slot" : "core"),
        Printable(gpu ? profile.gpu() : profile.simd()),
        FormatBytes(static_cast<double>(profile.memory_bytes())),
        line_.server ? line_.server->ToString() : line_.state.native(),
        profile.standby_for_gpu_bytes() > 0 ? ", only for runs that a GPU cannot train" : "");
    const Departure departure = RunAgent(coordinator_, options, stop_.get_token());
    board_.Remove(profile.id());
    return departure;
  }

  void ServeCard(Survey::Card card) {
    const GpuSensors sensors(card.uuid());
    const DeviceChoice device{.kind = DeviceChoice::Kind::kCuda, .gpu = card.index()};
    while (Serve(OptionsForCard(card, device, sensors)) == Departure::kGpuFault) {
      spdlog::warn("checking {} again after its fault", device.ToString());
      const std::vector<Survey::Card> again = Find(device);
      if (again.empty()) return;
      card = again.front();
    }
  }

  AgentOptions OptionsForCard(const Survey::Card& card, const DeviceChoice& device,
                              const GpuSensors& sensors) const {
    AgentOptions options{
        .profile = machine_,
        .cores = std::min(kCoresPerGpu, line_.capacity.cores),
        .training_command = TrainingCommand(
            OwnExecutable(), {.cores = card.slots(), .memory_bytes = card.memory_bytes()},
            line_.checkpoint_interval, device, /*graphs=*/card.graph_problem().empty()),
        .read_gpu = [&sensors] { return sensors.Read(); }};
    v1::WorkerProfile& profile = options.profile;
    profile.set_name(Concat(machine_.name(), "/", device.ToString()));
    profile.set_gpu(card.name());
    *profile.add_cards() = Describe(card);
    profile.clear_simd();
    profile.set_slots(card.slots());
    profile.set_memory_bytes(card.memory_bytes());
    *profile.mutable_speed() = card.speed();
    return options;
  }

  // A program brings its own CUDA, so it can have cards in a build that cannot train on them.
  std::vector<v1::Card> CardsForPrograms(const std::vector<Survey::Card>& surveyed) const {
    std::vector<v1::Card> cards;
    if (!line_.allow_commands || line_.device.kind == DeviceChoice::Kind::kCpu) return cards;
    std::ranges::transform(surveyed, std::back_inserter(cards), Describe);
    if (cards.empty()) {
      const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
      cards = VisibleCards(ListCards(),
                           visible == nullptr ? std::nullopt : std::optional<std::string>(visible));
    }
    for (const v1::Card& card : cards)
      spdlog::info("programs may use {} ({})", Printable(card.uuid()), Printable(card.name()));
    return cards;
  }

  AgentOptions OptionsForCores(const std::vector<Survey::Card>& cards) const {
    const std::vector<v1::Card> for_programs = CardsForPrograms(cards);
    const Index spare = line_.capacity.cores - (kCoresPerGpu * std::ssize(cards));
    // A program on a card leaves the cores that would have fed it idle, and so may have one.
    const Index least = line_.allow_commands ? std::max<Index>(std::ssize(cards), 1) : 1;
    const Capacity capacity{.cores = std::max(spare, least),
                            .memory_bytes = line_.capacity.memory_bytes};
    AgentOptions options{
        .profile = machine_,
        .cores = capacity.cores,
        .training_command = TrainingCommand(OwnExecutable(), capacity, line_.checkpoint_interval)};
    options.profile.mutable_cards()->Assign(for_programs.begin(), for_programs.end());
    options.profile.set_slots(capacity.cores);
    options.profile.set_memory_bytes(capacity.memory_bytes);
    if (line_.device.kind == DeviceChoice::Kind::kCuda || spare < 1) {
      options.profile.set_standby_for_gpu_bytes(
          std::ranges::max_element(cards, {}, &Survey::Card::memory_bytes)->memory_bytes());
    }
    return options;
  }

  CoordinatorLink& coordinator_;
  const CommandLine& line_;
  const v1::WorkerProfile& machine_;
  StatusBoard& board_;
  std::stop_source stop_;
  BlockingQueue<std::monostate> first_heartbeats_;
};

}  // namespace

void RunDeviceAgents(CoordinatorLink& coordinator, const CommandLine& command_line,
                     const v1::WorkerProfile& machine, StatusBoard& board, std::stop_source stop) {
  DeviceAgents(coordinator, command_line, machine, board, std::move(stop)).Run();
}

}  // namespace trawl::worker
