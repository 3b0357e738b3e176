#include "worker/gpu/visible_cards.h"

#include <algorithm>
#include <sstream>

namespace trawl::worker {
namespace {

std::optional<v1::Card> FindCard(const std::vector<v1::Card>& cards, const std::string& entry) {
  if (entry.starts_with("MIG-")) {
    v1::Card instance;
    instance.set_uuid(entry);
    instance.set_name("MIG instance");
    return instance;
  }
  std::optional<v1::Card> found;
  for (std::size_t index = 0; index < cards.size(); ++index) {
    const bool by_uuid = entry.starts_with("GPU-") && cards[index].uuid().starts_with(entry);
    if (!by_uuid && entry != std::to_string(index)) continue;
    if (found) return std::nullopt;
    found = cards[index];
  }
  return found;
}

}  // namespace

std::vector<v1::Card> VisibleCards(std::vector<v1::Card> cards,
                                   const std::optional<std::string>& variable) {
  if (variable) {
    std::vector<v1::Card> listed;
    std::istringstream entries(*variable);
    for (std::string entry; getline(entries >> std::ws, entry, ',');) {
      const std::optional<v1::Card> card = FindCard(cards, entry);
      if (!card || std::ranges::count(listed, card->uuid(), &v1::Card::uuid) > 0) break;
      listed.push_back(*card);
    }
    cards = std::move(listed);
  }
  std::erase_if(cards, [](const v1::Card& card) { return card.uuid().empty(); });
  return cards;
}

}  // namespace trawl::worker
