#include "cli/commands/commands.h"
#include "cli/terminal/events.h"
#include "common/os/run_main.h"

namespace trawl::cli {
namespace {

void AddMessages(Flags flags) {
  const auto choose = [](const std::string& form) {
    if (form == "json") UseEvents();
  };
  flags.Add("--messages", choose, "How to print progress, notes and errors (default: text)",
            {.choices = {"text", "json"}});
}

int Main(int argc, char** argv) try {
  return RunCommandLine(kCommands, AddMessages, TRAWL_VERSION, argc, argv);
} catch (const Error& error) {
  if (!UsesEvents()) throw;
  EventListener::OnError(error);
  return error.is_refusal() ? kExitBadInput : kExitFailure;
}

}  // namespace
}  // namespace trawl::cli

int main(int argc, char** argv) {
  return trawl::RunMain([=] { return trawl::cli::Main(argc, argv); });
}
