// The LibTorch engine as it runs on a GPU, on a simulated one.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <latch>
#include <numeric>

#include "tests/worker/engines/fixtures.h"
#include "tests/worker/engines/simulated_card.h"
#include "worker/engines/libtorch/check.h"
#include "worker/training/trainer.h"

namespace trawl::testing {
namespace {

using libtorch::CheckDevice;
using libtorch::Kernel;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StrEq;
using ::testing::Throws;
using ::testing::ThrowsMessage;

class CardTest : public ::testing::Test {
 protected:
  using Outcome = std::pair<std::vector<Metrics>, std::vector<float>>;

  // Three epochs, each with a short last batch to train on and another to validate.
  Outcome Train(Engine& engine, const Recipe& of) const {
    Trainer trainer(of, series, engine);
    std::vector<Metrics> epochs;
    for (Index epoch = 1; epoch <= 3; ++epoch) {
      epochs.push_back({{"train_loss", trainer.TrainEpoch(epoch).value_or(0)}});
      epochs.back().merge(trainer.Evaluate(Part::kValidation).value_or(Metrics()));
    }
    return {epochs, engine.Weights()};
  }

  void FailWith(const std::string& message) {
    card.on_launch = [=](Kernel&, bool) { throw std::runtime_error(message + "\nframe #0"); };
  }

  void TakeAStep() {
    card.MakeEngine(recipe, series)->Train(SomeWindows(recipe.batch_size, recipe.window, 0), 0);
  }

  Recipe recipe = RecipeWithEverything(Cell::kLstm, 7, 13);
  Series series = Waves(2, 3);
  SimulatedCard card;
};

TEST(FlatLayout, TransposesKernelsAndLeavesTheSecondBiasAtZero) {
  const libtorch::FlatLayout layout(
      {.input = {.width = 3}, .body = {.cell = Cell::kRnn, .layers = {{2}}}});
  std::vector<float> weights(layout.common.size);  // Kernel, bias, recurrent kernel, head.
  std::iota(weights.begin(), weights.end(), 1);
  const std::vector<float> flat = layout.Pack(weights);
  EXPECT_THAT(std::vector(flat.begin(), flat.begin() + 14),
              ElementsAre(1, 3, 5, 2, 4, 6, 9, 11, 10, 12, 7, 8, 0, 0));
  EXPECT_EQ(layout.Unpack(flat), weights);
}

TEST_F(CardTest, ReplaysEveryShapeFromItsSecondStepOnWithTheSameBits) {
  const Outcome eager = Train(*card.MakeEngine(recipe, series, /*graphs=*/false), recipe);
  EXPECT_EQ(card.graphs_recorded, 0);
  EXPECT_EQ(Train(*card.MakeEngine(recipe, series), recipe), eager);
  EXPECT_EQ(card.graphs_recorded, 4);
  EXPECT_EQ(card.replays_done, (3 * (DivideUp(184, 13) + DivideUp(48, 13))) - 4);
}

TEST_F(CardTest, RunsAheadOfTheCardByItsQueueAndNoFurther) {
  for (const auto& [window, depth] : {std::pair(14, 8), std::pair(190, 2)}) {
    recipe.window = window;
    const auto engine = card.MakeEngine(recipe, series);
    Index furthest = 0;
    for (Index step = 0; step < 12; ++step) {
      engine->Train(SomeWindows(2, window, step), step);
      furthest = std::max<Index>(furthest, card.replays_queued - card.replays_done);
    }
    EXPECT_EQ(furthest, depth);
  }
  EXPECT_EQ(card.replays_done, card.replays_queued);  // No step outlives its engine.
}

TEST_F(CardTest, LeavesTheCardIdleOnceToTrainAnEpochAndOnceForAQueueOfForecasts) {
  recipe.batch_size = 4;
  const auto engine = card.MakeEngine(recipe, series);
  Trainer trainer(recipe, series, *engine);
  card.stalls = 0;
  trainer.TrainEpoch(1);
  EXPECT_EQ(card.stalls, 1);
  trainer.Evaluate(Part::kValidation);
  EXPECT_EQ(card.stalls, 1 + DivideUp(48 / 4, 8));
}

TEST_F(CardTest, RecordsNoGraphOfAVeryLongStep) {
  recipe.model.body.layers.assign(6, {.units = 2});
  recipe.window = 190;
  const auto engine = card.MakeEngine(recipe, series);
  for (Index step = 0; step < 3; ++step) engine->Train(SomeWindows(1, recipe.window, step), step);
  EXPECT_EQ(card.graphs_recorded, 0);
}

TEST_F(CardTest, RecordsOnlyAFewGraphsOfWindowsOfManyLengths) {
  const auto engine = card.MakeEngine(recipe, series);
  for (Index step = 0; step < 28; ++step) engine->Train(SomeWindows(1, 1 + (step % 14), 0), step);
  EXPECT_EQ(card.graphs_recorded, 8);
}

TEST_F(CardTest, TrainsManyRunsAtOnceWithTheBitsThatEachHasAlone) {
  std::vector<Recipe> recipes;
  std::vector<std::future<Outcome>> together;
  for (Index i = 0; i < 6; ++i) {
    Recipe run = SmallRecipe(kCells.at(i % 3), 3 + i, 25 + i);
    run.seed = i;
    recipes.push_back(run);
    together.push_back(std::async(
        std::launch::async, [this, run] { return Train(*card.MakeEngine(run, series), run); }));
  }
  for (const std::future<Outcome>& outcome : together) outcome.wait();
  for (Index i = 0; i < 6; ++i) {
    EXPECT_EQ(together[i].get(), Train(*card.MakeEngine(recipes[i], series), recipes[i]));
  }
}

TEST_F(CardTest, KeepsOneCopyOfASeriesForAsLongAsAnEngineUsesIt) {
  const Index bytes = std::ssize(series.values()) * Index{sizeof(float)};
  auto first = card.MakeEngine(recipe, series);
  auto second = card.MakeEngine(recipe, series);
  first.reset();
  card.MakeEngine(recipe, series);
  EXPECT_EQ(card.bytes_copied, bytes);
  second.reset();
  card.MakeEngine(recipe, series);
  EXPECT_EQ(card.bytes_copied, 2 * bytes);
}

TEST_F(CardTest, RefusesWhatCudnnCannotTrain) {
  recipe.model.body.cell = Cell::kPeepholeLstm;
  EXPECT_THAT([&] { TakeAStep(); }, ThrowsMessage<Error>(HasSubstr("cuDNN has no peepholes")));
}

TEST_F(CardTest, KnowsEachLibrarysWordsForRunningOutOfMemory) {
  for (const char* message :
       {"CUDA out of memory. Tried to allocate 20.00 MiB",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate`",
        "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"}) {
    FailWith(message);
    EXPECT_THAT([&] { TakeAStep(); }, ThrowsMessage<OutOfGpuMemory>(StrEq(message)));
  }
}

TEST_F(CardTest, AsksTheCardWhatAnyOtherErrorMeans) {
  FailWith("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR");
  EXPECT_THAT([&] { TakeAStep(); },
              AllOf(Throws<Error>(), Not(Throws<OutOfGpuMemory>()), Not(Throws<GpuFault>())));
  card.free_bytes = 1000;
  EXPECT_THROW(TakeAStep(), OutOfGpuMemory);
  card.free_bytes.reset();
  EXPECT_THROW(TakeAStep(), GpuFault);
}

TEST_F(CardTest, ReportsAFaultInAQueuedStepAtTheNextWaitAndCanStillBeDestroyed) {
  const auto engine = card.MakeEngine(recipe, series);
  for (Index step = 0; step < 4; ++step) engine->Train(SomeWindows(2, 14, step), step);
  FailWith("CUDA error: an illegal memory access was encountered");
  card.free_bytes.reset();
  EXPECT_THROW(engine->TakeLoss(), GpuFault);
}

TEST_F(CardTest, SaysOnceThatItCannotRecordAndGoesOnWithoutGraphs) {
  const Outcome expected = Train(*card.MakeEngine(recipe, series), recipe);
  card.on_record = [] { throw std::runtime_error("not permitted when capturing"); };
  std::vector<std::string> reasons;
  const auto note = [&](const std::string& reason) { reasons.push_back(reason); };
  const auto engine = MakeLibtorchEngine(
      recipe, series, {.device = &card, .graphs = {.enabled = true, .on_failure = note}});
  EXPECT_EQ(Train(*engine, recipe), expected);
  EXPECT_THAT(reasons, ElementsAre("not permitted when capturing"));
}

TEST_F(CardTest, RunsOutOfMemoryIfAGraphDoes) {
  card.on_record = [] { throw std::runtime_error("CUDA out of memory"); };
  EXPECT_THROW(Train(*card.MakeEngine(recipe, series), recipe), OutOfGpuMemory);
}

class CheckTest : public ::testing::Test {
 protected:
  // Has `spoil` change every kernel of type K, or only those that are replayed.
  template <typename K>
  void Spoil(bool replays_only, const std::function<void(K&)>& spoil) {
    card.on_launch = [=](Kernel& kernel, bool replaying) {
      if (K* found = std::get_if<K>(&kernel); found && (replaying || !replays_only)) spoil(*found);
    };
  }

  SimulatedCard card;
};

TEST_F(CheckTest, PassesASoundCardAfterReplayingOnIt) {
  EXPECT_THAT(CheckDevice(card), ::testing::FieldsAre("", 1'000'000'000));
  EXPECT_GT(card.replays_done, 0);
}

TEST_F(CheckTest, RefusesACardThatDisagrees) {
  Spoil<libtorch::DrawMask<float>>(
      false, [](auto& kernel) { kernel.dropout = Dropout({.dropout = 0.21}); });
  EXPECT_THAT([&] { CheckDevice(card); },
              ThrowsMessage<Error>(AllOf(HasSubstr("trains wrongly: in a bidirectional LSTM"),
                                         HasSubstr("differs from the CPU's"))));
}

TEST_F(CheckTest, RefusesACardThatTrainsOnGaps) {
  Spoil<libtorch::GatherTargets<float>>(false, [](auto& kernel) { kernel.known = nullptr; });
  EXPECT_THAT([&] { CheckDevice(card); },
              ThrowsMessage<Error>(HasSubstr("in a GRU over segments")));
}

TEST_F(CheckTest, NamesTheTensorThatAWrongAverageSpoilsMost) {
  const double share = 0.5;
  Spoil<libtorch::UpdateWeights<float>>(false,
                                        [&](auto& kernel) { kernel.average_share = &share; });
  EXPECT_THAT([&] { CheckDevice(card); },
              ThrowsMessage<Error>(HasSubstr(
                  "in a GRU over segments, the change in the weights (most in linear.kernel)")));
}

TEST_F(CheckTest, RefusesACardWhoseNumbersAreNotFinite) {
  const double rate = NAN;
  Spoil<libtorch::UpdateWeights<float>>(false, [&](auto& kernel) { kernel.rate = &rate; });
  EXPECT_THAT([&] { CheckDevice(card); }, ThrowsMessage<Error>(HasSubstr("the loss differs")));
}

TEST_F(CheckTest, TurnsOffAReplayThatFreezesAdamsRate) {
  std::optional<double> frozen;
  Spoil<libtorch::UpdateWeights<float>>(true, [&](auto& kernel) {
    if (!frozen) frozen = *kernel.rate;
    kernel.rate = &*frozen;
  });
  EXPECT_THAT(CheckDevice(card).graph_problem, HasSubstr("in a bidirectional LSTM"));
}

TEST_F(CheckTest, TurnsOffGraphsThatCannotBeRecorded) {
  card.on_record = [] { throw std::runtime_error("not permitted when capturing"); };
  EXPECT_EQ(CheckDevice(card).graph_problem,
            "in a bidirectional LSTM, not permitted when capturing");
}

TEST_F(CheckTest, RefusesACardThatAGraphBringsDown) {
  card.on_record = [&] {
    card.free_bytes.reset();
    throw std::runtime_error("unspecified launch failure");
  };
  EXPECT_THROW(CheckDevice(card), GpuFault);
}

TEST(StreamThreads, AreLimitedAndKeepTheirThreadsFromRunToRun) {
  libtorch::StreamThreadPool pool;
  const auto thread_of = [](libtorch::StreamThread& stream_thread) {
    std::thread::id thread;
    stream_thread.Run([&] { thread = std::this_thread::get_id(); });
    return thread;
  };
  std::vector<std::shared_ptr<libtorch::StreamThread>> taken(GpuModule::kMostEngines);
  for (auto& stream_thread : taken) stream_thread = pool.Take();
  EXPECT_THAT([&] { pool.Take(); }, ThrowsMessage<Error>(HasSubstr("at most 32 runs")));

  const std::thread::id thread = thread_of(*taken.back());
  EXPECT_NE(thread, thread_of(*taken.front()));
  taken.pop_back();
  EXPECT_EQ(thread_of(*pool.Take()), thread);
}

TEST(StreamThreads, RunTogetherExceptForOneThatAsksToBeAlone) {
  constexpr Index kThreads = 4;
  std::latch all_at_once(kThreads);
  std::atomic<Index> running = 0;
  const auto drive = [&] {
    libtorch::StreamThread stream_thread;
    stream_thread.Run([&] { all_at_once.arrive_and_wait(); });
    const auto visit = [&] {
      ++running;
      std::this_thread::yield();
      return running--;
    };
    std::vector<Index> company;
    for (Index round = 0; round < 200; ++round) {
      stream_thread.Run(visit);
      stream_thread.RunAlone([&] { company.push_back(visit()); });
    }
    EXPECT_THAT(company, Each(1));
  };
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) thread = std::jthread(drive);
}

}  // namespace
}  // namespace trawl::testing
