#include "cli/command_line/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string_view>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/os/run_main.h"

namespace trawl::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  trawl run prices.csv --target close           a default sweep, of about a minute
  trawl plan sweep.yaml                         check it, and see how long it will take
  trawl run sweep.yaml                          train on this machine's cores
  trawl results --format csv > trials.csv       every trial of the latest sweep
  trawl submit sweep.yaml --server head:7411    train on a fleet
  trawl watch --server head:7411

A spec:
  data: {path: prices.csv, target: close, horizon: 20}
  parameters:
    neurons: [16, 32, 64]
    learning_rate: [0.001, 0.003]
    epochs: [10, 20, 50]

Exit status: 0 success, 1 failure, 2 bad input.)";

Error UsageError(const CLI::App& app, std::span<const Command* const> commands,
                 const CLI::ParseError& error) {
  if (const auto named = app.get_subcommands(); !named.empty()) {
    return BadInput(Printable(error.what()), "; see 'trawl ", named[0]->get_name(), " --help'");
  }
  const std::vector<std::string> words = app.remaining();
  if (words.empty() || words[0].starts_with('-')) {
    return BadInput(Printable(error.what()), "; see 'trawl --help'");
  }
  std::vector<std::string_view> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Command::name);
  return BadInput("unknown command ", Quoted(words[0]), "; ", Suggest(words[0], names));
}

CLI::Option* AddOption(CLI::App& app, const std::string& name, bool* value,
                       const std::string& help) {
  return app.add_flag(name, *value, help);
}

CLI::Option* AddOption(CLI::App& app, const std::string& name, auto* value,
                       const std::string& help) {
  return app.add_option(name, *value, help);
}

template <typename Value>
CLI::Option* AddOption(CLI::App& app, const std::string& name,
                       const std::function<void(const Value&)>& take, const std::string& help) {
  return app.add_option_function(name, take, help);
}

// CLI11 would read 010 as octal, and refuse 08.
std::string WithoutLeadingZeros(std::string number) {
  const std::size_t first = number.starts_with('-') || number.starts_with('+') ? 1 : 0;
  while (number.size() > first + 1 && number[first] == '0' &&
         std::isdigit(static_cast<unsigned char>(number[first + 1])) != 0) {
    number.erase(first, 1);
  }
  return number;
}

void AddDestination(Flags flags, Destination& destination) {
  auto& [server, state, credentials] = destination;
  flags.Add("--server", &server, "The coordinator to use (default: $TRAWL_SERVER)",
            {.type = "HOST:PORT"});
  flags.Add("--state", &state, "With no server, where sweeps are kept (default: .trawl)",
            {.type = "DIR"});
  flags.Add("--certificate", &credentials.certificate_file,
            "The server's certificate, for TLS (default: $TRAWL_CERTIFICATE)", {.type = "FILE"});
  flags.Add("--token-file", &credentials.token_file,
            "Holds your token (default: $TRAWL_TOKEN_FILE, or the text of $TRAWL_TOKEN)",
            {.type = "FILE"});
  flags.Add("--insecure", &credentials.insecure, "Allow plain text to a server beyond loopback");
}

}  // namespace

void Flags::Add(const std::string& name, const Target& target, const std::string& help,
                const FlagDetails& details) {
  CLI::Option& option =
      *std::visit([&](const auto& to) { return AddOption(app_, name, to, help); }, target);
  // Each use of a repeated flag takes one word, so that an operand may follow it.
  option.allow_extra_args(false)->required(details.required)->envname(details.variable);
  option.option_text(details.syntax.empty() ? CLI::detail::join(details.choices, "|")
                                            : details.syntax);
  if (!details.type.empty() || option.get_positional()) option.type_name(details.type);
  if (std::holds_alternative<Index*>(target) ||
      std::holds_alternative<std::optional<Index>*>(target)) {
    option.transform(WithoutLeadingZeros);
  }
  if (!details.choices.empty()) option.check(CLI::IsMember(details.choices));
  if (details.most > 0 && std::holds_alternative<double*>(target)) {
    option.check(CLI::Range(static_cast<double>(details.least), static_cast<double>(details.most)));
  } else if (details.most > 0) {
    option.check(CLI::Range(details.least, details.most));
  }
  if (details.splits_at_commas) option.delimiter(',');
  for (const std::string& other : details.excludes) option.excludes(app_.get_option(other));
  if (!details.heading.empty()) option.group(details.heading);
}

int RunCommandLine(std::span<const Command* const> commands, void (*add_shared)(Flags),
                   const char* version, int argc, char** argv) {
  Destination destination;
  if (const char* server = std::getenv("TRAWL_SERVER")) destination.server = server;

  CLI::App app("Trawl tunes recurrent networks, on one machine or on many.", "trawl");
  app.get_formatter()->enable_footer_formatting(false);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_version_flag("--version", Concat("trawl ", version));
  AddDestination(Flags(app), destination);
  add_shared(Flags(app));
  std::map<std::string, Command::Action> actions;
  for (const Command* command : commands) {
    CLI::App& parser = *app.add_subcommand(command->name, command->summary);
    parser.group("COMMANDS")->footer(Concat("Examples:\n", command->examples));
    Flags flags(parser);
    actions[command->name] = command->bind(flags);
    AddDestination(flags, destination);
    add_shared(flags);
  }
  app.require_subcommand(0, 1)->footer(kFooter);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw UsageError(app, commands, error);
  }

  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kExitBadInput;
  }
  const int status = actions.at(app.get_subcommands().front()->get_name())(destination);
  if (!std::cout.flush()) throw Failure("cannot write to standard output; is the disk full?");
  return status;
}

}  // namespace trawl::cli
