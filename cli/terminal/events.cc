#include "cli/terminal/events.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/terminal/progress.h"
#include "client/view/json.h"

namespace trawl::cli {
namespace {

using Json = nlohmann::ordered_json;

bool uses_events = false;

void Print(const Json& event) {
  std::cerr << event.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

const char* KindName(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::kBadInput: return "bad_input";
    case Error::Kind::kNotFound: return "not_found";
    case Error::Kind::kUnavailable: return "unavailable";
    case Error::Kind::kFailure: return "failure";
  }
  Unreachable();
}

}  // namespace

void EventListener::OnMessage(std::string_view message) {
  Print({{"event", "message"}, {"text", message}});
}

void EventListener::OnProgress(v1::Sweep sweep) {
  Print({{"event", "progress"},
         {"text", ProgressLine(sweep)},
         {"progress", sweep.progress()},
         {"sweep", client::SweepJson(sweep)}});
}

void EventListener::OnProgressEnd() { Print({{"event", "progress_end"}}); }

void EventListener::OnError(const Error& error) {
  Print({{"event", "error"}, {"kind", KindName(error.kind())}, {"text", error.what()}});
}

client::Listener& Terminal() {
  static TerminalListener for_people;
  static EventListener for_programs;
  if (uses_events) return for_programs;
  return for_people;
}

void UseEvents() { uses_events = true; }

bool UsesEvents() { return uses_events; }

}  // namespace trawl::cli
