#include "web/live/local_training.h"

#include <chrono>

#include "client/models/model_loader.h"
#include "client/sweeps/training.h"
#include "client/view/words.h"

namespace trawl::web {
namespace {

// Returns the message of its failure, if any.
std::string TrainToEnd(const SessionOptions& options, const std::string& id) try {
  const auto session = options.Open(client::Session::Access::kWrite);
  const v1::GetTrialResponse stored = session->client().GetTrial({.sweep = id});
  if (client::HasEnded(stored.sweep())) return "";
  const v1::Sweep sweep = Train(*session, stored.spec(), stored.dataset_hash());
  if (sweep.state() == v1::SWEEP_STATE_COMPLETED && stored.spec().ensemble() > 0) {
    client::ModelLoader(*session).Load(
        ModelOf(*session, session->client().GetTrial({.sweep = sweep.id()})));
  }
  return "";
} catch (const Error& error) {
  options.listener.OnMessage(
      options.interruption.token().stop_requested()
          ? Concat("Stopped training. '", options.destination.ResumeCommand(id), "' continues it.")
          : Concat("Training sweep ", Printable(id), " failed: ", error.what()));
  return error.what();
}

bool HasEnded(const std::shared_future<std::string>& training) {
  return training.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

void LocalTraining::Start(const std::string& sweep) {
  const std::scoped_lock lock(mutex_);
  std::shared_future<std::string>& training = trainings_[sweep];
  if (!training.valid() || HasEnded(training))
    training = std::async(std::launch::async, TrainToEnd, options_, sweep);
}

std::string LocalTraining::FailureOf(const std::string& sweep) {
  const std::scoped_lock lock(mutex_);
  const auto found = trainings_.find(sweep);
  return found != trainings_.end() && HasEnded(found->second) ? found->second.get() : "";
}

}  // namespace trawl::web
