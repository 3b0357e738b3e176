#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "cli/commands/commands.h"
#include "cli/commands/models.h"
#include "cli/commands/steps.h"
#include "cli/commands/training.h"
#include "cli/readers/sweep_input.h"
#include "cli/report/words.h"
#include "common/dataset/stored_data.h"
#include "common/spec/values.h"

namespace trawl::cli {
namespace {

// Reads the file that is named as the sweep's own data was read, and returns it encoded.
std::string ReadNewData(const std::string& own, const Options& options) {
  const auto read_like = [&](const auto& data) {
    auto read = ReadLike(data, options.file, options.dialect);
    SayNotes(read.notes);
    return std::move(read.data);
  };
  return IsCorpus(own) ? EncodeCorpus(read_like(DecodeCorpus(own)))
                       : EncodeDataset(read_like(DecodeDataset(own)));
}

// A refit has no rows to watch, so it trains for as long as proved best.
v1::Trial WithoutPatience(v1::Trial trial) {
  if (const std::optional<double> best = FindMetric(trial.metrics(), "best_epoch")) {
    trial.mutable_parameters()->erase("patience");
    (*trial.mutable_parameters())["epochs"] = IntegerValue(std::llround(*best));
  }
  return trial;
}

}  // namespace

int Refit(const Options& options) {
  Session session = OpenExisting(options.destination);
  const v1::GetTrialResponse found = FindCompletedTrial(session, options);
  std::string data = session.client().Download(found.dataset_hash());
  if (!options.file.empty()) data = ReadNewData(data, options);
  Say("Training the settings of trial ", Printable(found.trial().id()), " on all ",
      CountData(LoadTrainingData(data, {.trains_on_all = true})->shape()), ".");
  v1::Spec spec = SpecOf(WithoutPatience(found.trial()), found.spec());
  spec.set_name("refit-" + found.trial().id());
  spec.mutable_fold()->set_trains_on_all(true);
  spec.mutable_metric()->set_name("train_loss");
  spec.mutable_metric()->set_maximize(false);

  const v1::Sweep sweep = Train(session, options, spec, session.client().StoreDataset(data));
  const std::string subject = Printable(sweep.id()) + DestinationFlags(options.destination);
  if (!sweep.has_best())
    throw Failure("the refit did not complete; 'trawl results ", subject, "' says why");
  Say("No rows are left to score it on, so the trial's scores stand as the estimate. Next:");
  Say("  trawl predict ", subject);
  Say("  trawl export ", subject, " --format onnx -o model.onnx");
  std::cout << Printable(sweep.id()) << '\n';
  return 0;
}

}  // namespace trawl::cli
