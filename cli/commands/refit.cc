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
#include "common/spec/values.h"

namespace trawl::cli {
namespace {

Dataset AllToTrain(Dataset dataset) {
  dataset.split = {.train = dataset.rows()};
  for (Group& group : dataset.groups) group.split = {.train = group.rows.size()};
  return dataset;
}

Corpus AllToTrain(Corpus corpus) {
  corpus.sequences = {.train = corpus.sequences.total()};
  return corpus;
}

// The sweep's own, or the file that is named.
template <typename Data>
Data AllData(Data own, const Options& options, const v1::Trial& trial) {
  Read<Data> read = options.file.empty() ? Read<Data>{.data = AllToTrain(std::move(own))}
                                         : ReadLike(own, options.file, options.dialect);
  SayNotes(read.notes);
  Say("Training the settings of trial ", Printable(trial.id()), " on all ",
      CountData(read.data.shape()), ".");
  return std::move(read.data);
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
  data = IsCorpus(data) ? EncodeCorpus(AllData(DecodeCorpus(data), options, found.trial()))
                        : EncodeDataset(AllData(DecodeDataset(data), options, found.trial()));
  v1::Spec spec = SpecOf(WithoutPatience(found.trial()), found.spec());
  spec.set_name("refit-" + found.trial().id());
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
