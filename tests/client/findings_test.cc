#include "client/view/findings.h"

#include <gmock/gmock.h>

#include "common/scoring/metrics.h"
#include "common/spec/values.h"

namespace trawl::client {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

struct Outcome {
  double value = 0;
  double loss = 0;
  v1::TrialState state = v1::TRIAL_STATE_COMPLETED;
};

// A sweep over one parameter, which has ended unless a test says otherwise.
struct Search {
  // The outcomes are best first.
  Search(const std::string& name, const std::vector<Outcome>& outcomes,
         v1::Task task = v1::TASK_FORECAST) {
    sweep.set_task(task);
    sweep.set_state(v1::SWEEP_STATE_COMPLETED);
    sweep.set_runs(std::ssize(outcomes));
    sweep.set_repeats(1);
    sweep.mutable_metric()->set_name("val_loss");
    sweep.add_varying_parameters(name);
    spec.set_method(v1::METHOD_GRID);
    spec.add_parameters()->set_name(name);
    v1::TrialCounts& counts = *sweep.mutable_trials();
    for (const auto& [value, loss, state] : outcomes) {
      v1::Trial& trial = trials.emplace_back();
      trial.set_run(std::ssize(trials));
      trial.set_state(state);
      (*trial.mutable_parameters())[name] = RealValue(value);
      if (state == v1::TRIAL_STATE_COMPLETED) (*trial.mutable_metrics())["val_loss"] = loss;
      if (state == v1::TRIAL_STATE_CANCELLED) {
        counts.set_cancelled(counts.cancelled() + 1);
      } else {
        counts.set_completed(counts.completed() + 1);
      }
    }
    *sweep.mutable_best() = trials.front();
  }

  std::vector<std::string> Hints() const {
    EdgeHints hints(sweep);
    for (const v1::Trial& trial : trials) hints.Add(trial);
    return hints.Describe(spec);
  }

  v1::Sweep sweep;
  v1::Spec spec;
  std::vector<v1::Trial> trials;
};

Search WidestWins(const std::string& name = "neurons", v1::Task task = v1::TASK_FORECAST) {
  return {name, {{64, 1}, {32, 2}, {16, 3}}, task};
}

TEST(Findings, AWinnerAtTheEdgeOfARangeGetsAHintIfTheRangeCanGrow) {
  EXPECT_THAT(WidestWins().Hints(), ElementsAre(HasSubstr("64, is at the top")));
  EXPECT_THAT(Search("neurons", {{16, 1}, {32, 2}, {64, 3}}).Hints(),
              ElementsAre(HasSubstr("try lower")));
  EXPECT_THAT(Search("neurons", {{32, 1}, {16, 2}, {64, 3}}).Hints(), IsEmpty());
  EXPECT_THAT(Search("dropout", {{0, 1}, {0.2, 2}, {0.4, 3}}).Hints(), IsEmpty());
}

TEST(Findings, TheBetterOfTwoValuesIsNoSignOfARangeToGrow) {
  EXPECT_THAT(Search("learning_rate", {{0.0001, 1}, {0.003, 2}}).Hints(), IsEmpty());
  EXPECT_THAT(Search("layers", {{1, 1}, {0, 2}}).Hints(), IsEmpty());
  EXPECT_THAT(Search("layers", {{2, 1}, {1, 2}, {0, 3}}).Hints(), ElementsAre(HasSubstr("higher")));
}

TEST(Findings, TrialsThatNeverRanGiveNoHint) {
  constexpr v1::TrialState kCancelled = v1::TRIAL_STATE_CANCELLED;
  Search running = WidestWins();
  running.sweep.set_state(v1::SWEEP_STATE_RUNNING);
  EXPECT_THAT(running.Hints(), IsEmpty());
  EXPECT_THAT(Search("neurons", {{64, 1}, {32, 0, kCancelled}, {16, 0, kCancelled}}).Hints(),
              IsEmpty());
  EXPECT_THAT(Search("neurons", {{64, 1}, {16, 2}, {32, 0, kCancelled}}).Hints(), IsEmpty());
  EXPECT_THAT(Search("neurons", {{32, 1}, {16, 2}, {64, 0, kCancelled}}).Hints(), IsEmpty());
}

TEST(Findings, AValueThatDivergedIsPartOfTheRange) {
  constexpr v1::TrialState kDiverged = v1::TRIAL_STATE_DIVERGED;
  EXPECT_THAT(Search("learning_rate", {{0.1, 1}, {0.01, 2}, {1, 0, kDiverged}}).Hints(), IsEmpty());
}

TEST(Findings, ALeadWithinARoundingOrTheSpreadOfRepeatsGivesNoHint) {
  EXPECT_THAT(Search("neurons", {{64, 1}, {16, 1}, {32, 3}}).Hints(), IsEmpty());
  EXPECT_THAT(Search("neurons", {{64, 1}, {32, 1.0001}, {16, 2}}).Hints(), IsEmpty());
  Search noisy = WidestWins();
  (*noisy.sweep.mutable_best()->mutable_spread())["val_loss"] = 1.5;
  EXPECT_THAT(noisy.Hints(), IsEmpty());
}

TEST(Findings, AProgramsSeedOrSwitchHasNoDirection) {
  EXPECT_THAT(WidestWins("hidden", v1::TASK_PROGRAM).Hints(), SizeIs(1));
  for (const char* name : {"seed", "trainer.randomSeed", "random_state", "fold"})
    EXPECT_THAT(WidestWins(name, v1::TASK_PROGRAM).Hints(), IsEmpty()) << name;
  EXPECT_THAT(Search("bias", {{1, 1}, {0, 2}}, v1::TASK_PROGRAM).Hints(), IsEmpty());
}

TEST(Findings, AProgramsCountStartsAtOneAndItsFractionEndsThere) {
  const auto hints = [](double best, double next, double worst) {
    return Search("x", {{best, 1}, {next, 2}, {worst, 3}}, v1::TASK_PROGRAM).Hints();
  };
  EXPECT_THAT(hints(1, 2, 4), IsEmpty());
  EXPECT_THAT(hints(1, 0.8, 0.6), IsEmpty());
  EXPECT_THAT(hints(1, 1.5, 2), ElementsAre(HasSubstr("try lower")));
  EXPECT_THAT(hints(0.9, 0.8, 0.6), ElementsAre(HasSubstr("try higher")));
}

TEST(Findings, OnlyARunThatWasStillImprovingWantsMoreEpochs) {
  Search search = WidestWins("epochs");
  double& best_epoch = (*search.sweep.mutable_best()->mutable_metrics())["best_epoch"];
  best_epoch = 40;
  EXPECT_THAT(search.Hints(), IsEmpty());
  best_epoch = 64;
  EXPECT_THAT(search.Hints(), SizeIs(1));
}

TEST(Findings, ALinearMapThatTrainingOnlyHarmsWantsNoLowerRate) {
  Search search("learning_rate", {{0.0001, 1}, {0.001, 2}, {0.01, 3}});
  v1::Trial& best = *search.sweep.mutable_best();
  (*best.mutable_metrics())["best_epoch"] = 1;
  EXPECT_THAT(search.Hints(), SizeIs(1));
  (*best.mutable_parameters())["linear"].set_flag(true);
  EXPECT_THAT(search.Hints(), IsEmpty());
}

TEST(Findings, ALeadThatOtherRunsShareIsSaidToBeATie) {
  const Search search("neurons", {{16, 1}, {32, 1}, {48, 1}, {64, 2}});
  SharedLead lead(search.sweep);
  lead.Add(search.trials[0]);
  lead.Add(search.trials[3]);
  EXPECT_EQ(lead.Describe(), "");
  lead.Add(search.trials[1]);
  lead.Add(search.trials[2]);
  EXPECT_EQ(lead.Describe(), "It ties with 2 other trials on val_loss.");
}

TEST(Findings, ASweepWithNoMetricGivesNoHint) {
  Search search = WidestWins("hidden", v1::TASK_PROGRAM);
  search.sweep.clear_metric();
  EXPECT_THAT(search.Hints(), IsEmpty());
}

TEST(Findings, AFewDrawnValuesGiveNoHint) {
  Search search = WidestWins();
  search.spec.set_method(v1::METHOD_RANDOM);
  search.spec.mutable_parameters(0)->mutable_range()->set_max(128);
  EXPECT_THAT(search.Hints(), IsEmpty());
}

TEST(Findings, AWinnerThatIsNoBetterThanTheBaselineGivesNoHint) {
  Search search = WidestWins();
  search.sweep.mutable_baseline()->insert({"test_mase", 2});
  auto& metrics = *search.sweep.mutable_best()->mutable_metrics();
  metrics.insert({{"test_loss", 1}, {"test_mase", 1.9}, {MetricName(Part::kTest, kPValue), 0.3}});
  EXPECT_THAT(search.Hints(), IsEmpty());
  metrics[MetricName(Part::kTest, kPValue)] = 0.001;
  EXPECT_THAT(search.Hints(), SizeIs(1));
}

TEST(Findings, TheVerdictIsOnTheTestPartWhateverValidationSays) {
  v1::Sweep sweep;
  sweep.set_task(v1::TASK_FORECAST);
  sweep.set_state(v1::SWEEP_STATE_COMPLETED);
  sweep.set_epochs_trained(1);
  sweep.mutable_baseline()->insert({{"val_mase", 2}, {"test_mase", 2}});
  v1::Trial& best = *sweep.mutable_best();
  EXPECT_EQ(Headline(sweep, best), "No trial completed.");
  best.set_id("s-1");
  best.set_state(v1::TRIAL_STATE_COMPLETED);
  best.mutable_metrics()->insert({{"val_mase", 1},
                                  {MetricName(Part::kValidation, kPValue), 0.001},
                                  {"test_loss", 1},
                                  {"test_mase", 2.2},
                                  {MetricName(Part::kTest, kPValue), 0.999}});
  EXPECT_EQ(Headline(sweep, best),
            "The winner is worse than the baseline of repeating the last value on the test part: "
            "MASE 2.200 against 2 (10.0% higher).");
  best.mutable_metrics()->erase("test_loss");
  best.mutable_metrics()->erase("test_mase");
  EXPECT_THAT(Headline(sweep, best),
              AllOf(HasSubstr("winner is better"), HasSubstr("validation part")));
}

}  // namespace
}  // namespace trawl::client
