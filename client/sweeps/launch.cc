#include "client/sweeps/launch.h"

#include <google/protobuf/util/message_differencer.h>

#include <optional>
#include <ranges>
#include <utility>

#include "client/sweeps/training.h"
#include "client/view/words.h"
#include "common/net/sha256.h"
#include "common/os/scratch_folder.h"
#include "common/spec/recipes.h"
#include "ingest/project/changes.h"
#include "ingest/specs/first_edition.h"

namespace trawl::client {
namespace {

using google::protobuf::util::MessageDifferencer;

std::optional<v1::GetTrialResponse> FindSweep(Session& session, const std::string& name) {
  return UnlessRefused([&] { return session.client().GetTrial({.sweep = name}); });
}

void ReadAsStored(const Session& session, const v1::GetTrialResponse& stored,
                  const std::filesystem::path& spec_file, ingest::SweepInput& input) {
  if (!input.spec_text.empty() || Sha256(input.upload) == stored.dataset_hash()) return;
  auto earlier = UnlessRefused([&] { return ReadSweepInput(spec_file, ingest::Edition::kFirst); });
  if (!earlier || Sha256(earlier->upload) != stored.dataset_hash()) return;
  session.Say("note: sweep ", Printable(stored.sweep().id()),
              " read this data by an earlier version's ",
              "rules and keeps them, so each row of the file is one step");
  input = *std::move(earlier);
}

void KeepStoredSpec(const Session& session, const v1::GetTrialResponse& stored, v1::Spec& spec) {
  session.Say("note: sweep ", Printable(stored.sweep().id()),
              " read this spec by an earlier version's rules, and keeps its points and rungs");
  spec = stored.spec();
}

// True if the stored sweep has that spec and data, and only its final forecast is left to train.
bool AwaitsFinalForecast(Session& session, const v1::GetTrialResponse& stored, const v1::Spec& spec,
                         const std::string& dataset_hash) {
  if (spec.ensemble() == 0 || !HasEnded(stored.sweep()) || stored.dataset_hash() != dataset_hash ||
      !MessageDifferencer::Equals(stored.spec(), spec)) {
    return false;
  }
  const auto final = FindSweep(session, FinalName(stored.sweep().id()));
  return final && !HasEnded(final->sweep());
}

v1::ExtendSweepRequest ExtensionOf(const Session& session, const std::string& sweep,
                                   const v1::Spec& spec, const std::string& dataset_hash) {
  v1::ExtendSweepRequest request;
  request.set_sweep(sweep);
  *request.mutable_spec() = spec;
  request.set_dataset_hash(dataset_hash);
  request.set_attended(session.local());
  return request;
}

std::string DescribeChanges(const std::vector<std::string>& paths, const v1::Sweep& sweep) {
  return Concat(SomeQuoted(paths), paths.size() == 1 ? " has" : " have", " changed since sweep ",
                Printable(sweep.id()), " began");
}

// Says which files differ from a stored sweep's, or returns nothing if the project is still the
// sweep's program.
std::optional<std::string> FindOtherProgram(Session& session, const v1::GetTrialResponse& stored,
                                            const ingest::Project& project) {
  const ingest::ProjectChanges changes =
      FindChanges(project, session.client().Download(stored.dataset_hash()));
  if (!changes.essential.empty()) return DescribeChanges(changes.essential, stored.sweep());
  if (!changes.other.empty()) {
    session.Say(
        "note: ", DescribeChanges(changes.other, stored.sweep()),
        ", but the program seems the same, so the sweep goes on with the files that it has");
  }
  return std::nullopt;
}

// Returns the hash of the files of an unfinished sweep that has this spec and this program. If
// an earlier version read the spec otherwise, `spec` becomes that sweep's.
std::optional<std::string> FindFilesToContinue(Session& session, v1::Spec& spec,
                                               const std::filesystem::path& spec_file,
                                               const ingest::Project& project) {
  std::optional<std::string> latest_change;
  const v1::ListSweepsResponse list = session.client().ListSweeps();
  for (const v1::Sweep& sweep : list.sweeps() | std::views::reverse) {
    if (HasEnded(sweep) || sweep.name() != spec.name() || !IsProgram(sweep)) continue;
    const auto stored = FindSweep(session, sweep.id());
    if (!stored) continue;
    v1::Spec moved = stored->spec();
    moved.mutable_program()->set_project_folder(spec.program().project_folder());
    const bool is_earlier = ingest::IsFirstEditionOf(stored->spec(), spec, spec_file);
    if (!is_earlier && !MessageDifferencer::Equals(moved, spec)) continue;
    const auto change = UnlessRefused([&] { return FindOtherProgram(session, *stored, project); });
    if (!change) continue;  // Its files are damaged.
    if (*change) {
      if (!latest_change) latest_change = *change;
      continue;
    }
    if (is_earlier) KeepStoredSpec(session, *stored, spec);
    // A sweep that is running on a server keeps the folder from which its runs read their data.
    if (!MessageDifferencer::Equals(stored->spec(), spec) &&
        (session.local() || sweep.state() == v1::SWEEP_STATE_PAUSED)) {
      session.client().ExtendSweep(ExtensionOf(session, sweep.id(), spec, stored->dataset_hash()));
    }
    return stored->dataset_hash();
  }
  if (latest_change) session.Say("note: ", *latest_change);
  return std::nullopt;
}

}  // namespace

v1::PlanSweepResponse Plan(const Destination& destination, const LocalWorker& worker,
                           const ingest::SweepInput& input, Listener& listener) {
  v1::PlanSweepRequest request;
  *request.mutable_spec() = input.spec;
  if (!IsProgram(input.spec)) {
    *request.mutable_shape() = ToProto(input.shape);
    listener.OnMessage(Concat("Read ", DescribeData(input.shape), "."));
  }
  // A user who chooses cores or a device asks about this machine, and not the workers at hand.
  if (!destination.local() || (worker.IsDefault() && destination.IsUp())) {
    Session session(destination, worker, Session::Access::kCreate, listener);
    if (!session.local() || !session.client().ListWorkers().workers().empty())
      return session.client().PlanSweep(request);
  }
  // A coordinator and a worker of our own leave nothing behind.
  const ScratchFolder folder;
  Session session({.state = folder.path()}, worker, Session::Access::kCreate, listener);
  if (!IsProgram(input.spec)) session.EnsureWorker(worker);
  return session.client().PlanSweep(request);
}

v1::Sweep Run(Session& session, const std::filesystem::path& spec_file, ingest::SweepInput& input) {
  if (input.project) {
    const auto hash = FindFilesToContinue(session, input.spec, spec_file, *input.project);
    return Train(session, input.spec, hash ? *hash : session.client().StoreDataset(input.upload));
  }
  const auto stored = FindSweep(session, input.spec.name());
  if (stored && !HasEnded(stored->sweep())) ReadAsStored(session, *stored, spec_file, input);
  const std::string hash = session.client().StoreDataset(input.upload);
  if (stored && AwaitsFinalForecast(session, *stored, input.spec, hash)) return stored->sweep();
  if (stored && !HasEnded(stored->sweep()) && stored->dataset_hash() == hash &&
      input.spec_text.empty() && ingest::IsFirstEditionOf(stored->spec(), input.spec, spec_file)) {
    KeepStoredSpec(session, *stored, input.spec);
  }
  return Train(session, input.spec, hash);
}

v1::Sweep Extend(Session& session, const std::string& sweep, const std::filesystem::path& spec_file,
                 ingest::SweepInput& input) {
  const v1::GetTrialResponse stored = session.client().GetTrial({.sweep = sweep});
  if (!input.project) ReadAsStored(session, stored, spec_file, input);
  const bool is_program = input.project && IsProgram(stored.sweep());
  if (const auto change =
          is_program ? FindOtherProgram(session, stored, *input.project) : std::nullopt) {
    throw BadInput(*change,
                   ", so the results could not be ranked together; undo the change, or run "
                   "the spec as a new sweep");
  }
  const v1::ExtendSweepRequest request = ExtensionOf(
      session, sweep, input.spec, is_program ? stored.dataset_hash() : Sha256(input.upload));
  const auto extend = [&] {
    const v1::ExtendSweepResponse response = session.client().ExtendSweep(request);
    session.Say("Sweep ", DescribeSweep(response.sweep()), " has ",
                FormatCount(response.trials(), "new trial"), ".");
    return response.sweep();
  };
  return session.local() ? Attend(session, input.spec, [&] { return extend().id(); }) : extend();
}

}  // namespace trawl::client
