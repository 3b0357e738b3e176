#pragma once

#include <span>
#include <vector>

#include "client/session/client.h"
#include "common/base/text.h"

namespace trawl::client {

// Fits a final forecast into the time that its sweep's spec allows. The trials' own recorded times
// predict how long their settings take to train again, so nothing here guesses a machine's speed,
// and every command that looks at an ended sweep makes the same choice.
class FinalTime {
 public:
  // Only a search with an `ensemble` and a `max_duration` has a limit. `searched` is the time of
  // all its runs together, which shows how many of them trained at once.
  FinalTime(const v1::Spec& spec, Seconds searched);
  static FinalTime Of(Client& client, const v1::GetTrialResponse& found);

  // Returns the leading members that fit, or that nearly do. The first is always among them.
  std::vector<v1::Trial> Select(std::vector<v1::Trial> members) const;
  // Lowers each selected member's `best_epoch` as far as is needed for them all to fit.
  std::vector<v1::Trial> Shorten(std::vector<v1::Trial> members) const;

 private:
  Seconds Makespan(std::span<const v1::Trial> members) const;

  Seconds limit_ = Seconds::max();
  Index slots_ = 1;
};

}  // namespace trawl::client
