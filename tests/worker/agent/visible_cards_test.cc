#include "worker/gpu/visible_cards.h"

#include <gmock/gmock.h>

namespace trawl::worker {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// The machine's third card does not answer.
std::vector<std::string> Visible(const std::optional<std::string>& variable) {
  std::vector<v1::Card> cards;
  for (const char* uuid : {"GPU-a1", "GPU-a2", "", "GPU-b"}) cards.emplace_back().set_uuid(uuid);
  std::vector<std::string> uuids;
  for (const v1::Card& card : VisibleCards(cards, variable)) uuids.push_back(card.uuid());
  return uuids;
}

TEST(VisibleCardsTest, AllThatAnswerAreVisibleUnlessTheVariableIsSet) {
  EXPECT_THAT(Visible(std::nullopt), ElementsAre("GPU-a1", "GPU-a2", "GPU-b"));
  for (const char* none : {"", "-1", "NoDevFiles"}) EXPECT_THAT(Visible(none), IsEmpty());
}

TEST(VisibleCardsTest, CardsAreNamedByIndexOrByTheStartOfTheirUuid) {
  EXPECT_THAT(Visible("3, 0"), ElementsAre("GPU-b", "GPU-a1"));
  EXPECT_THAT(Visible("GPU-a2,GPU-b"), ElementsAre("GPU-a2", "GPU-b"));
  EXPECT_THAT(Visible("MIG-x,MIG-y"), ElementsAre("MIG-x", "MIG-y"));
}

TEST(VisibleCardsTest, TheListEndsAtAnEntryThatNamesNoNewCard) {
  for (const char* list : {"0,-1,1", "0,9,1", "0,GPU-a,3", "0,0,1"})
    EXPECT_THAT(Visible(list), ElementsAre("GPU-a1")) << list;
}

}  // namespace
}  // namespace trawl::worker
