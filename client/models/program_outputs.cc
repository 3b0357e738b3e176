#include "client/models/program_outputs.h"

#include <string>

#include "client/models/model_choice.h"
#include "client/view/words.h"
#include "common/os/bundle.h"
#include "common/os/mapped_file.h"
#include "common/os/temporary_file.h"

namespace trawl::client {
namespace {

std::string WhyNotKept(const v1::GetTrialResponse& found) {
  const Index keep = found.spec().keep();
  if (found.sweep().trials().completed() <= keep) {
    return found.spec().program().outputs().empty()
               ? "the spec has no 'outputs', and the trial left no file to keep"
               : "'trawl logs' says why";
  }
  return Concat("'keep' is ", keep, ", and only that many of the best are",
                found.spec().program().outputs().empty() ? ", if they write any file" : "");
}

// The download waits on the disk that its files are bound for, since $TMPDIR may be in memory.
std::filesystem::path NearestFolder(const std::filesystem::path& path) {
  std::filesystem::path folder = absolute(path);
  while (!is_directory(folder)) folder = folder.parent_path();
  return folder;
}

}  // namespace

v1::GetTrialResponse FindProgramTrial(Session& session, const Selection& selection) {
  const v1::GetTrialResponse found = session.client().GetTrial(selection);
  if (!IsProgram(found.sweep())) {
    throw BadInput("sweep ", DescribeSweep(found.sweep()),
                   " trains a built-in model, and only a program has logs and outputs");
  }
  NoteTie(session, selection, found);
  return found.has_trial() ? found : session.client().GetTrial({found.sweep().id(), "1"});
}

std::vector<std::filesystem::path> FetchOutputs(Session& session, const Selection& selection,
                                                std::filesystem::path folder) {
  const v1::GetTrialResponse found = FindProgramTrial(session, selection);
  const v1::Trial& trial = found.trial();
  const std::string name = "trial " + Printable(trial.id());
  if (trial.state() != v1::TRIAL_STATE_COMPLETED)
    throw BadInput(name, " is ", Name(trial.state()), ", so it has no outputs");
  if (!trial.note().empty()) session.Say("warning: ", Printable(trial.note()));
  if (!trial.weights_kept())
    throw BadInput("the outputs of ", name, " were not kept: ", WhyNotKept(found));
  if (folder.empty()) folder = std::filesystem::path(trial.id()).filename();
  TemporaryFile download(NearestFolder(folder));
  session.client().Download(trial.weights_hash(),
                            [&](std::string_view piece) { download.Append(piece); });
  const MappedFile bundle(download.descriptor());
  std::vector<std::filesystem::path> files;
  for (const std::string& file : ListBundle(bundle.bytes())) {
    if (exists(symlink_status(files.emplace_back(folder / file))))
      throw BadInput(Quoted(files.back().native()),
                     " exists already; choose another folder with -o");
  }
  if (files.empty()) throw BadInput(name, " left no file that 'outputs' could keep");
  UnpackFiles(bundle.bytes(), folder, [&] { bundle.ReleaseMemory(); });
  return files;
}

}  // namespace trawl::client
