#pragma once

#include <memory>
#include <string>

#include "web/live/coordinator_link.h"
#include "web/live/http_server.h"
#include "web/live/live_sweep.h"
#include "web/live/local_training.h"
#include "web/live/recent.h"

namespace trawl::web {

struct ModelFigures;

// Answers the requests of the live page, on any thread. page/source.ts lists them.
class LiveSite {
 public:
  // The page opens on `sweep`, or follows the latest if that is empty. Throws as a command would if
  // the server or the named sweep is not there. A local state directory need not exist yet.
  LiveSite(const SessionOptions& options, const std::string& sweep);

  // The Content-Security-Policy that the page needs.
  static std::string Policy();

  HttpResponse Answer(const HttpRequest& request);

 private:
  HttpResponse Query(const HttpRequest& request);
  HttpResponse Command(const HttpRequest& request);
  CoordinatorLink::Answer Poll(client::Session& session, const HttpRequest& request);
  std::shared_ptr<LiveSweep> SweepFor(const HttpRequest& request);
  std::shared_ptr<const ModelFigures> ModelFor(const HttpRequest& request);

  client::Destination destination_;
  CoordinatorLink link_;
  std::string page_;
  Recent<LiveSweep> sweeps_;
  Recent<const ModelFigures> models_;
  LocalTraining training_;
};

}  // namespace trawl::web
