#pragma once

#include <string_view>

#include "client/session/listener.h"
#include "common/base/error.h"

namespace trawl::cli {

// Prints messages, progress and errors on standard error for a program to read, each as a line of
// JSON. docs/cli.md describes the events, and their keys are released.
class EventListener : public client::Listener {
 public:
  void OnMessage(std::string_view message) override;
  void OnProgress(v1::Sweep sweep) override;
  void OnProgressEnd() override;

  static void OnError(const Error& error);
};

// The listener that prints on standard error. It prints for people until UseEvents is called.
client::Listener& Terminal();
void UseEvents();
bool UsesEvents();

}  // namespace trawl::cli
