// The commands that take a spec.

#include <algorithm>

#include "cli/commands/flags.h"
#include "cli/commands/output.h"
#include "client/sweeps/launch.h"
#include "client/sweeps/training.h"
#include "common/os/bundle.h"
#include "common/os/capacity.h"
#include "common/spec/spec.h"
#include "ingest/datasets/files.h"
#include "ingest/specs/data_section.h"
#include "ingest/specs/spec_reader.h"
#include "ingest/specs/yaml.h"

namespace trawl::cli {
namespace {

// A spec, or a data file and the flags from which a default sweep is made.
struct SweepSource {
  std::filesystem::path path;
  ingest::Reading reading;
  std::optional<Index> horizon;
  std::optional<Index> season;
  std::string split;
  std::string budget;
  std::optional<Index> seed;
  std::string name;
  std::filesystem::path attachment;

  void Declare(Flags& flags) {
    flags.Add("SPEC", &path,
              "The sweep's YAML file, - for standard input, or a data file to forecast",
              {.required = true});
    flags.Add("--name", &name, "The sweep's name (default: the spec's, or the file's)",
              {.type = "NAME"});
    flags.Add("--attach", &attachment, "A generated file for each run of a program to find",
              {.type = "FILE"});
    AddColumns(flags, reading);
    flags.Add("--horizon", &horizon, "How many rows to forecast (default: 1)",
              {.syntax = "N", .least = 1, .most = Dataset::kMostValues, .heading = kDataHeading});
    flags.Add("--season", &season, "The rows in a season (default: found from the data)",
              {.syntax = "N", .least = 1, .most = 1'000'000, .heading = kDataHeading});
    flags.Add("--split", &split, "Fractions or rows to train, validate and test on",
              {.syntax = "A,B,C", .heading = kDataHeading});
    flags.Add("--budget", &budget, "How long to take in all, such as 10m",
              {.syntax = "DURATION", .heading = kDataHeading});
    flags.Add("--seed", &seed, "Another gives other random draws (default: 0)",
              {.syntax = "N", .heading = kDataHeading});
    AddDialect(flags, reading.dialect);
  }
};

ingest::SweepInput ReadSource(const SweepSource& source, const client::LocalWorker& worker) {
  const auto& [path, reading, horizon, season, split, budget, seed, name, attachment] = source;
  if (reading.targets.empty() &&
      (ingest::KindOf(path) != ingest::FileKind::kTable || ingest::IsJsonSpec(path))) {
    RequireNoDataFlags(reading, horizon || season || !split.empty());
    if (!budget.empty())
      throw BadInput("--budget goes with a data file and --target; a spec has 'max_duration'");
    if (seed) throw BadInput("--seed goes with a data file and --target; a spec has 'seed'");
    return ingest::ReadSweepInput(path);
  }
  if (IsSpec(path))
    throw BadInput("--target goes with a data file; a spec has its 'target' under 'data'");
  ingest::DefaultSweepOptions sweep{.cores = MachineCapacity().cores, .seed = seed.value_or(0)};
  if (worker.cores > 0) sweep.cores = std::min(worker.cores, sweep.cores);
  if (!split.empty()) sweep.split = ingest::ParseSplit(split);
  if (!budget.empty()) {
    const std::optional<double> seconds = ingest::ParseDuration(budget);
    if (!seconds)
      throw BadInput("--budget must be a time such as 90s, 30m or 1h30m, not ", Quoted(budget));
    sweep.budget = Seconds(*seconds);
  }
  return ingest::ReadDefaultSweep({.paths = {path},
                                   .reading = reading,
                                   .horizon = horizon.value_or(1),
                                   .season = season.value_or(0)},
                                  sweep);
}

// Checks the flags, the spec and the data, and passes on the readers' notes.
ingest::SweepInput LoadInput(const Destination& destination, const SweepSource& source,
                             const client::LocalWorker& worker = {}) {
  if (destination.local()) RequireSupport(worker.device, worker.Executable());
  ingest::SweepInput input = ReadSource(source, worker);
  if (!source.name.empty()) {
    if (!ingest::IsUtf8(source.name)) throw BadInput("--name must be valid text");
    input.spec.set_name(source.name);
    ValidateSpec(input.spec);
  }
  if (!source.attachment.empty()) {
    if (!input.project) throw BadInput("--attach goes with the spec of a program");
    input.upload = AddToBundle(input.upload, source.attachment);
    input.project->incidental.insert(source.attachment.filename());
  }
  if (!input.summary.empty()) Say(input.summary);
  SayNotes(input.notes);
  if (!input.spec_text.empty()) {
    Say("# To change this sweep, save these lines here as sweep.yaml, and use that for the file.\n",
        input.spec_text);
  }
  if (!destination.local() && !worker.IsDefault())
    Say("note: --cores and --device have no effect with a server, whose workers have their own");
  return input;
}

// `run` can print CSV, and `plan` cannot.
template <bool with_csv>
struct RunOptions {
  SweepSource source;
  client::LocalWorker worker;
  Format format = Format::kTable;

  void Declare(Flags& flags) {
    source.Declare(flags);
    AddWorker(flags, worker);
    AddFormat(flags, format, with_csv);
  }
};

int Run(const Destination& destination, const RunOptions<true>& options) {
  ingest::SweepInput input = LoadInput(destination, options.source, options.worker);
  Session session = Open(destination, options.worker, Session::Access::kCreate);
  const v1::Sweep sweep = client::Run(session, options.source.path, input);
  return Finish(session, input.spec, sweep, options.format);
}

void Plan(const Destination& destination, const RunOptions<false>& options) {
  const ingest::SweepInput input = LoadInput(destination, options.source, options.worker);
  PrintSummary(
      client::SweepPlan{.work = client::Plan(destination, options.worker, input, Terminal()),
                        .project = input.project},
      options.format);
}

void Submit(const Destination& destination, const SweepSource& source) {
  const ingest::SweepInput input = LoadInput(destination, source);
  if (!destination.IsUp()) {
    throw Failure("'submit' needs a running coordinator, and there is none in ",
                  Quoted(destination.state.native()),
                  "; name one with --server HOST:PORT, or use 'trawl run' to train here");
  }
  Session session = Open(destination, {}, Session::Access::kCreate);
  const std::string hash = session.client().StoreDataset(input.upload);
  std::cout << Printable(client::Submit(session, input.spec, hash).sweep().id()) << '\n';
}

struct ExtendOptions {
  std::string sweep;
  std::filesystem::path spec;
  client::LocalWorker worker;
  Format format = Format::kTable;

  void Declare(Flags& flags) {
    AddSweep(flags, sweep, /*required=*/true);
    flags.Add("SPEC", &spec, "The sweep's YAML file, with more in it", {.required = true});
    AddWorker(flags, worker);
    AddFormat(flags, format, /*with_csv=*/true);
  }
};

int Extend(const Destination& destination, const ExtendOptions& options) {
  ingest::SweepInput input = LoadInput(destination, {.path = options.spec}, options.worker);
  Session session = Open(destination, options.worker, Session::Access::kWrite);
  const v1::Sweep sweep = client::Extend(session, options.sweep, options.spec, input);
  if (session.local()) return Finish(session, input.spec, sweep, options.format);
  Say("'trawl watch ", destination.ArgumentsFor(sweep.id()), "' follows it.");
  return 0;
}

}  // namespace

const Command kRun{.name = "run",
                   .bind = Bind<RunOptions<true>, Run>,
                   .summary = "Run a sweep to its end, or continue it, and print the results",
                   .examples =
                       "  trawl run prices.csv --target close --horizon 20\n"
                       "  trawl run sweep.yaml\n"
                       "  trawl run sweep.yaml --cores 4 --format json > results.json"};

const Command kPlan{.name = "plan",
                    .bind = Bind<RunOptions<false>, Plan>,
                    .summary = "Check a spec and its data, and estimate the work",
                    .examples =
                        "  trawl plan sweep.yaml\n"
                        "  trawl plan sweep.yaml --server head:7411"};

const Command kSubmit{.name = "submit",
                      .bind = Bind<SweepSource, Submit>,
                      .summary = "Hand a sweep to a running coordinator, and print its id",
                      .examples = "  id=$(trawl submit sweep.yaml --server head:7411)"};

const Command kExtend{.name = "extend",
                      .bind = Bind<ExtendOptions, Extend>,
                      .summary = "Add values or epochs to a sweep, and train only what is new",
                      .examples = "  trawl extend silver wider.yaml"};

}  // namespace trawl::cli
