#include "cli/commands/output.h"

#include <iostream>

#include "cli/terminal/results.h"
#include "client/models/model_loader.h"
#include "client/view/words.h"
#include "common/os/files.h"
#include "common/os/run_main.h"

namespace trawl::cli {
namespace {

void SayNextCommands(const std::string& subject, const v1::Spec& spec, const v1::Sweep& sweep) {
  Say("\nNext:");
  Say("  trawl report ", subject, " -o report.html");
  if (client::IsProgram(sweep)) {
    Say("  trawl logs ", subject);
    if (sweep.best().weights_kept()) Say("  trawl fetch ", subject);
    return;
  }
  Say("  trawl predict ", subject, client::TaskOf(sweep) == Task::kForecast ? " --level 80" : "");
  if (spec.ensemble() == 0) Say("  trawl refit ", subject);
  Say("  trawl export ", subject, " --format onnx -o model.onnx");
}

}  // namespace

void SayNotes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) Say("note: ", note);
}

void WriteOutput(const std::filesystem::path& path, std::string_view bytes) {
  if (path == "-") {
    std::cout << bytes;
    return;
  }
  std::error_code unseen;
  const std::filesystem::path target = exists(path, unseen) ? canonical(path, unseen) : path;
  // Renaming over a device or a pipe would replace it.
  if (exists(path, unseen) && !is_regular_file(path, unseen)) {
    throw BadInput(Quoted(path.native()),
                   " is not a plain file; name one, or '-' for standard output");
  }
  WriteFileAtomically(target, bytes);
  Say("Wrote ", Printable(path.native()), " (", FormatBytes(static_cast<double>(bytes.size())),
      ").");
}

int Finish(Session& session, const v1::Spec& spec, const v1::Sweep& sweep, Format format) {
  PrintResults(session.client(), sweep.id(), format);
  std::cout.flush();
  if (format != Format::kTable && !sweep.stop_reason().empty()) Say(client::DescribeStop(sweep));
  const std::string subject = session.destination().ArgumentsFor(sweep.id());
  try {
    if (sweep.has_best() && spec.ensemble() > 0)
      client::ModelLoader(session).Load(ModelOf(session, session.client().GetTrial({sweep.id()})));
  } catch (const Error&) {
    Say("The sweep itself is done, and 'trawl predict ", subject,
        "' goes on with its final forecast.");
    throw;
  }
  if (sweep.has_best() && format == Format::kTable) SayNextCommands(subject, spec, sweep);
  return ExitStatusOf(sweep);
}

int ExitStatusOf(const v1::Sweep& sweep) {
  return sweep.trials().completed() > 0 ? 0 : kExitFailure;
}

}  // namespace trawl::cli
