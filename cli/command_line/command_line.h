#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "client/session/destination.h"
#include "common/base/integers.h"

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name.
class App;
}  // namespace CLI

// How commands and flags are declared. CLI11 is slow to compile, so only one file includes it.
namespace trawl::cli {

using client::Destination;

// How a flag's value is checked, and how the help shows it.
struct FlagDetails {
  std::string type;    // Names the value in the help and in errors: "FILE".
  std::string syntax;  // Replaces all that the help says of the value. The default is the choices.
  std::vector<std::string> choices;
  Index least = 0;  // A number's range is checked if `most` is above 0.
  Index most = 0;
  bool required = false;
  bool splits_at_commas = false;
  std::vector<std::string> excludes;  // The names of flags that were added before it.
  std::string variable;               // The environment variable that holds its default.
  std::string heading;                // Its section of the help, if that is not the first.
};

// The flags and operands of one command, in the order of its help.
class Flags {
 public:
  // Where a value goes. A bool's flag takes no value, and a vector's may be repeated.
  using Target =
      std::variant<bool*, std::string*, std::filesystem::path*, Index*, std::optional<Index>*,
                   double*, std::vector<std::string>*, std::function<void(const std::string&)>,
                   std::function<void(const std::vector<double>&)>>;

  explicit Flags(CLI::App& app) : app_(app) {}

  // A name with no dash in front is an operand's.
  void Add(const std::string& name, const Target& target, const std::string& help,
           const FlagDetails& details = {});

 private:
  CLI::App& app_;
};

// A command throws Error, or may return an exit status. Its results go to standard output, and all
// else to standard error. Every command also takes the flags of a Destination.
struct Command {
  using Action = std::function<int(const Destination&)>;

  const char* name = nullptr;
  Action (*bind)(Flags&) = nullptr;
  const char* summary = nullptr;
  const char* examples = nullptr;
};

// Makes a command's options, has them `Declare` their flags, and returns the call that uses them.
template <typename Options, auto run>
Command::Action Bind(Flags& flags) {
  const auto options = std::make_shared<Options>();
  options->Declare(flags);
  return [options](const Destination& destination) {
    if constexpr (std::is_void_v<decltype(run(destination, *options))>) {
      run(destination, *options);
      return 0;
    } else {
      return run(destination, *options);
    }
  };
}

// Runs the command that the arguments name. The help lists the commands in the order given.
// `add_shared` adds the flags that may stand before or after any command.
int RunCommandLine(std::span<const Command* const> commands, void (*add_shared)(Flags),
                   const char* version, int argc, char** argv);

}  // namespace trawl::cli
