#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "client/session/session.h"

namespace trawl::client {

// Turns successive readings of a run's logs into one stream of Printable lines. A reading has only
// the end of each of the last few attempts, so the place of what is new is found by its overlap.
class LogStream {
 public:
  // Returns the whole lines that were not in the earlier readings.
  std::string Update(std::vector<std::string> attempts);
  // Returns the last line, if it has no line break.
  std::string Finish();

 private:
  std::string Take(std::string_view text);

  std::vector<std::string> attempts_;
  std::string open_line_;
};

// Passes a trial's log to `print`. With `follows`, it goes on until the trial ends or nothing is
// running it, and an unnamed trial is one that is running.
void StreamLogs(Session& session, Selection selection, bool follows,
                const std::function<void(std::string_view lines)>& print);

}  // namespace trawl::client
