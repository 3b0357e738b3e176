// The commands that get what a program's trial leaves behind.

#include "cli/commands/flags.h"
#include "cli/commands/output.h"
#include "client/models/program_logs.h"
#include "client/models/program_outputs.h"

namespace trawl::cli {
namespace {

struct LogsOptions {
  client::Selection selection;
  bool follows = false;

  void Declare(Flags& flags) {
    AddSelection(flags, selection);
    flags.Add("-f,--follow", &follows, "Go on printing a running trial's log until the trial ends");
  }
};

void Logs(const Destination& destination, const LogsOptions& options) {
  Session session = Open(destination);
  StreamLogs(session, options.selection, options.follows,
             [](std::string_view lines) { std::cout << lines << std::flush; });
}

struct FetchOptions {
  client::Selection selection;
  std::filesystem::path folder;

  void Declare(Flags& flags) {
    AddSelection(flags, selection);
    flags.Add("-o,--output", &folder, "The folder to write to (default: the trial's id)",
              {.type = "DIR"});
  }
};

void Fetch(const Destination& destination, const FetchOptions& options) {
  Session session = Open(destination);
  for (const std::filesystem::path& file : FetchOutputs(session, options.selection, options.folder))
    std::cout << Printable(file.native()) << '\n';
}

}  // namespace

const Command kLogs{.name = "logs",
                    .bind = Bind<LogsOptions, Logs>,
                    .summary = "Print the end of what a trial's program printed",
                    .examples =
                        "  trawl logs mnist --trial 7\n"
                        "  trawl logs --follow"};

const Command kFetch{.name = "fetch",
                     .bind = Bind<FetchOptions, Fetch>,
                     .summary = "Write the files that a trial's program left as its outputs",
                     .examples = "  trawl fetch mnist -o best"};

}  // namespace trawl::cli
