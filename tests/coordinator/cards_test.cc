// How programs share a machine's GPUs.

#include "tests/coordinator/scheduler_fixture.h"

namespace trawl::coordinator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

v1::WorkerProfile WithCards(v1::WorkerProfile profile, const std::vector<std::string>& uuids) {
  for (const std::string& uuid : uuids) profile.add_cards()->set_uuid(uuid);
  return Allowing(profile);
}

// Returns each job's cards and then its cores, such as "xy 4".
std::vector<std::string> Granted(const v1::SyncResponse& response) {
  std::vector<std::string> grants;
  for (const v1::TrainingJob& job : response.training_jobs()) {
    std::string cards;
    for (const std::string& uuid : job.cards()) cards += uuid;
    grants.push_back(Concat(cards, " ", job.program().cores()));
  }
  return grants;
}

v1::RunReport Holding(const v1::TrainingJob& job) {
  v1::RunReport report = Heartbeat(job);
  *report.mutable_cards() = job.cards();
  return report;
}

class CardsTest : public SchedulerTest {
 protected:
  std::string SubmitProgram(std::optional<double> gpus, const std::string& label = "") {
    v1::Spec spec = DefaultSpec();
    spec.set_name("program");
    AddChoices(spec, "rate", {1, 2, 3, 4, 5, 6, 7, 8, 9});
    if (gpus) spec.mutable_program()->set_gpus(*gpus);
    if (!label.empty()) spec.mutable_program()->add_labels(label);
    return Submit(ProgramRequest(spec));
  }

  std::string Waiting(const std::string& id) const { return scheduler->Describe(id).waiting(); }

  v1::WorkerProfile machine = WithCards(Cores("machine", 6), {"x", "y"});
};

TEST_F(CardsTest, ARunHasACardAndItsShareOfTheCoresWhereThereAreCards) {
  const std::string id = SubmitProgram(std::nullopt);
  EXPECT_THAT(Granted(Sync(machine)), ElementsAre("x 3", "y 3"));
  EXPECT_THAT(Waiting(id), HasSubstr("'gpus: 0.5' would put two on a card"));
  EXPECT_THAT(Granted(Sync(Allowing(a))), ElementsAre(" 1"));
}

TEST_F(CardsTest, SharesAreSpreadOverTheCardsAndNeverOverfillOne) {
  SubmitProgram(0.4);
  EXPECT_THAT(Granted(Sync(machine)), ElementsAre("x 1", "y 1", "x 1", "y 1"));
}

TEST_F(CardsTest, ARoundedShareFillsACard) {
  SubmitProgram(0.167);
  EXPECT_EQ(Sync(WithCards(Profile("one", 8), {"x"})).training_jobs_size(), 6);
}

TEST_F(CardsTest, ARunOfSeveralCardsWaitsForAWorkerThatHasThem) {
  const std::string id = SubmitProgram(2);
  EXPECT_THAT(Granted(Sync(Allowing(a))), IsEmpty());
  EXPECT_THAT(Waiting(id), HasSubstr("no worker that allows commands has one"));
  EXPECT_THAT(Granted(Sync(WithCards(b, {"z"}))), IsEmpty());
  EXPECT_THAT(Waiting(id), HasSubstr("needs 2 GPUs, and no worker has more than 1"));
  EXPECT_THAT(Granted(Sync(machine)), ElementsAre("xy 6"));
}

TEST_F(CardsTest, AProgramThatWantsNoCardHasEveryCore) {
  machine.add_labels("cpu");
  machine.set_slots(2);
  SubmitProgram(0);
  SubmitProgram(std::nullopt, "cpu");
  EXPECT_THAT(Granted(Sync(machine)), ElementsAre(" 1", " 1"));
}

TEST_F(CardsTest, ARestartedCoordinatorLearnsWhichCardsAreTaken) {
  SubmitProgram(1);
  const v1::TrainingJob on_y = Sync(machine).training_jobs(1);
  Restart();
  FinishBacklog();
  EXPECT_THAT(Granted(Sync(machine, {Holding(on_y)})), ElementsAre("x 3"));
}

TEST_F(CardsTest, TwoWorkersOnOneMachineDoNotLendTheSameCard) {
  SubmitProgram(1);
  Take(WithCards(a, {"x", "y"}));
  EXPECT_THAT(Granted(Sync(machine)), ElementsAre("y 3"));
}

TEST_F(CardsTest, ACardHasEitherBuiltInModelsOrPrograms) {
  const v1::WorkerProfile x = WithCards(Card("x", 4), {"x"});
  const v1::WorkerProfile y = WithCards(Card("y", 4), {"y"});
  Submit(Grid({512}, {1}));
  const v1::TrainingJob model = Take(x);
  SubmitProgram(0.5);
  EXPECT_THAT(Granted(Sync(x, {Heartbeat(model)})), IsEmpty());
  EXPECT_THAT(Granted(Sync(machine)), ElementsAre("y 1", "y 1"));
  Submit(Grid({513}, {1}));
  EXPECT_THAT(Granted(Sync(y)), IsEmpty());
  EXPECT_THAT(GrantedNeurons(Sync(x, {Heartbeat(model)})), ElementsAre(513));
}

}  // namespace
}  // namespace trawl::coordinator
