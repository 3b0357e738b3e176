// The command that serves the live page.

#include <iostream>
#include <mutex>

#include "cli/commands/flags.h"
#include "cli/commands/output.h"
#include "common/os/child_process.h"
#include "common/os/environment.h"
#include "web/live/live_site.h"

namespace trawl::cli {
namespace {

struct UiOptions {
  std::string sweep;
  Index port = 0;
  bool no_browser = false;
  client::LocalWorker worker;

  void Declare(Flags& flags) {
    AddSweep(flags, sweep);
    flags.Add("--port", &port, "The port on loopback (default: a free one)",
              {.syntax = "N", .least = 0, .most = 65535});
    flags.Add("--no-browser", &no_browser, "Only print the page's address");
    AddWorker(flags, worker);
  }
};

// Passes on the messages of several threads. Progress is left to the page.
class MessagesOnly : public client::Listener {
 public:
  void OnMessage(std::string_view message) override {
    const std::scoped_lock lock(mutex_);
    Terminal().OnMessage(message);
  }
  void OnProgress(v1::Sweep /*sweep*/) override {}
  void OnProgressEnd() override {}

 private:
  std::mutex mutex_;
};

// Without a desktop, xdg-open would start a text browser, which cannot show the page.
void OpenBrowser(web::HttpServer& server) {
  const std::string named = EnvironmentVariable("BROWSER");
  if (named.empty() && EnvironmentVariable("DISPLAY").empty() &&
      EnvironmentVariable("WAYLAND_DISPLAY").empty())
    return;
  ChildProcess({"/usr/bin/env", named.empty() ? "xdg-open" : named, server.IssueOneTimeAddress()},
               {.log_file = "/dev/null", .isolation = ChildOptions::Isolation::kOwnSession})
      .Detach();
}

void Ui(const Destination& destination, const UiOptions& options) {
  if (destination.local()) RequireSupport(options.worker.device, options.worker.Executable());
  const client::Interruption interruption;
  MessagesOnly listener;
  web::LiveSite site({destination, options.worker, listener, interruption}, options.sweep);
  web::HttpServer server(options.port, web::LiveSite::Policy(),
                         [&](const web::HttpRequest& request) { return site.Answer(request); });
  std::cout << server.address() << '\n' << std::flush;
  Say("Serving the page at that address, which holds its secret. Ctrl-C ends it.");
  if (!options.no_browser) OpenBrowser(server);
  server.Serve(interruption.token());
}

}  // namespace

const Command kUi{.name = "ui",
                  .bind = Bind<UiOptions, Ui>,
                  .summary = "Serve a live page of the sweeps and workers to your browser",
                  .examples =
                      "  trawl ui\n"
                      "  trawl ui silver --server head:7411 --port 8000 --no-browser"};

}  // namespace trawl::cli
