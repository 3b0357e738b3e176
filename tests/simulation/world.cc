#include "tests/simulation/world.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "tests/coordinator/specs.h"

namespace trawl::simulation {
namespace {

constexpr Seconds kLeaseTime{10};
constexpr Index kFaultySeconds = 240;
// About four times what one slot needs for all the work.
constexpr Index kMostCalmSeconds = 1800;

}  // namespace

World::World(std::uint64_t seed)
    : dice_(seed),
      database_("file:/simulation?vfs=memdb"),
      store_(database_, folder_.path()),
      referee_(database_),
      slice_rows_(dice_.Between(4, 60)),
      machines_(dice_.Between(1, 3)) {
  const std::string data = AddDataset("data", coordinator::kShape);
  AddClient(coordinator::Grid({1, 2, 3, 4, 5, 6}, {1, 4, 12}), data, 0);
  clients_.back().wider = clients_.back().request.spec();
  for (v1::Parameter& parameter : *clients_.back().wider->mutable_parameters())
    parameter.mutable_choices()->add_values()->set_integer(14);
  AddClient(coordinator::Grid({1, 2, 3}, {2, 25}), data, dice_.Between(0, 60));

  // This sweep tends to have the fleet to itself at last, and so to have runs granted ahead.
  v1::Spec late = coordinator::Grid({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, {3});
  AddClient(late, data, dice_.Between(120, kFaultySeconds));
  clients_.back().request.mutable_spec()->clear_hyperband();
  clients_.back().request.mutable_spec()->set_max_parallel(0);

  v1::Spec program = coordinator::Grid({1, 2, 3, 5}, {});
  program.mutable_parameters()->RemoveLast();
  program.set_task(v1::TASK_PROGRAM);
  program.mutable_program()->add_command("true");
  AddClient(program, AddDataset("files", {.columns = 0}), dice_.Between(0, 60));

  for (Machine& machine : machines_) machine.slots = dice_.Between(1, 3);
  if (dice_.Between(1, 2) == 1) machines_.push_back({.slots = 2, .sick = true});
}

std::string World::AddDataset(const std::string& bytes, const DatasetShape& shape) {
  const coordinator::StagedBlob blob = store_.blobs().Stage(bytes);
  store_.AddDataset({.hash = blob.hash, .shape = shape}, blob, clock_.UnixSeconds());
  store_.Commit();
  return blob.hash;
}

void World::AddClient(v1::Spec spec, const std::string& dataset_hash, Index start) {
  if (dice_.Between(1, 3) == 1) {
    spec.mutable_hyperband()->set_min_iter(2);
    spec.mutable_hyperband()->set_eta(2);
  }
  Client client{.start = start};
  *client.request.mutable_spec() = std::move(spec);
  client.request.mutable_spec()->set_seed(std::ssize(clients_));
  client.request.mutable_spec()->set_max_parallel(dice_.Between(0, 3));
  client.request.set_dataset_hash(dataset_hash);
  client.request.set_request_id(Concat("request", clients_.size()));
  clients_.push_back(std::move(client));
}

void World::Run() {
  while (now_ < kFaultySeconds) Step();
  dice_.StopFaults();
  while (!HaveSweepsEnded()) {
    if (now_ > kFaultySeconds + kMostCalmSeconds) {
      throw Failure("the sweeps had not ended ", kMostCalmSeconds, " s after the last fault");
    }
    Step();
  }
  referee_.CheckEnd();
}

bool World::HaveSweepsEnded() const {
  return scheduler_ && std::ranges::all_of(clients_, [&](const Client& client) {
           return !client.sweep.empty() && !client.wider && scheduler_->HasEnded(client.sweep);
         });
}

void World::Step() {
  now_ += 1;
  clock_.Advance(Seconds(1));
  for (Client& client : clients_) {
    if (now_ >= client.start && client.sweep.empty()) submits_.Send(&client, now_);
  }
  for (Machine& machine : machines_) StepMachine(machine);
  StepCoordinator();
  for (const Exchange& answer : answers_.Receive(now_)) {
    for (Machine& machine : machines_) {
      if (machine.worker && now_ >= machine.cut_off_until) {
        machine.worker->Hear(answer.request, answer.response);
      }
    }
  }
  if (now_ % 10 == 0) referee_.CheckResults();
}

void World::StepMachine(Machine& machine) {
  if (dice_.Fault(0.01)) machine.cut_off_until = now_ + dice_.Between(1, 25);
  if (machine.worker && dice_.Fault(0.01)) {
    if (dice_.Fault(0.5)) requests_.Send(machine.worker->Leave(), now_);
    machine.worker.reset();
    return;
  }
  if (!machine.worker) {
    const std::string id = Concat(machine.sick ? Referee::kSickPrefix : "w", ++names_used_);
    machine.worker.emplace(coordinator::Allowing(coordinator::Profile(id, machine.slots)),
                           machine.sick, dice_);
  }
  machine.worker->Train();
  const std::optional<v1::SyncRequest> request = machine.worker->Call(now_);
  if (request && now_ >= machine.cut_off_until) requests_.Send(*request, now_);
}

void World::StepCoordinator() {
  if (now_ < down_until_) {
    submits_.Receive(now_);
    requests_.Receive(now_);
    return;
  }
  if (!scheduler_) scheduler_.emplace(store_, clock_, kLeaseTime, slice_rows_);
  scheduler_->Advance();
  ServeClients();
  for (v1::SyncRequest& request : requests_.Receive(now_)) {
    v1::SyncResponse response = scheduler_->Sync(request);
    group_.emplace_back([this, has_well_worker = HasWellWorker(),
                         exchange = Exchange{std::move(request), std::move(response)}](bool send) {
      referee_.SeeSync(exchange.request, exchange.response, has_well_worker);
      if (send) answers_.Send(exchange, now_);
    });
  }
  scheduler_->Tick();
  Commit();
}

void World::ServeClients() {
  for (Client* const client : submits_.Receive(now_)) {
    const std::string sweep =
        scheduler_->Submit(client->request, Concat("s", ++names_used_), "").sweep().id();
    group_.emplace_back([this, client, sweep](bool send) {
      referee_.SeeSubmit(client->request.request_id(), client->request.spec(), sweep);
      if (send && !dice_.Fault(0.5)) client->sweep = sweep;
    });
  }
  for (Client& client : clients_) {
    if (client.sweep.empty()) continue;
    if (client.wider && dice_.Between(1, 80) == 1) Extend(client);
    if (dice_.Fault(0.01)) {
      scheduler_->Pause(client.sweep);
    } else if (dice_.Between(1, 15) == 1) {
      scheduler_->Resume(client.sweep);
    }
  }
}

void World::Extend(Client& client) {
  if (scheduler_->IsChanging(client.sweep)) return;
  v1::ExtendSweepRequest request;
  *request.mutable_spec() = *client.wider;
  request.set_dataset_hash(client.request.dataset_hash());
  scheduler_->Extend(client.sweep, {scheduler_->RecordOf(client.sweep), request});
  group_.emplace_back([this, &client](bool send) {
    referee_.SeeExtension(client.sweep, *client.wider);
    if (send && !dice_.Fault(0.5)) client.wider.reset();
  });
}

bool World::HasWellWorker() const {
  return std::ranges::any_of(scheduler_->ListWorkers().workers(), [](const auto& worker) {
    return !worker.profile().id().starts_with(Referee::kSickPrefix);
  });
}

void World::Commit() {
  const std::vector<Reply> group = std::exchange(group_, {});
  if (dice_.Fault(0.01)) {
    Crash();
  } else if (dice_.Fault(0.03)) {
    store_.Rollback();
    scheduler_->Reload();
  } else {
    store_.Commit();
    const bool crash = dice_.Fault(0.01);
    for (const Reply& reply : group) reply(/*send=*/!crash);
    referee_.CheckLeases();
    if (crash) Crash();
  }
}

void World::Crash() {
  scheduler_.reset();
  store_.Rollback();
  down_until_ = now_ + dice_.Between(1, 15);
}

}  // namespace trawl::simulation
