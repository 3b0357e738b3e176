#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "client/session/session.h"
#include "web/live/http_server.h"

namespace trawl::web {

// What it takes to open a session. The listener must take calls from several threads.
struct SessionOptions {
  client::Destination destination;
  client::LocalWorker worker;
  client::Listener& listener;
  const client::Interruption& interruption;

  std::shared_ptr<client::Session> Open(client::Session::Access access) const {
    return std::make_shared<client::Session>(destination, worker, access, listener, &interruption);
  }
};

// The response that tells the page of an error.
HttpResponse ErrorResponse(const Error& error);

// The live page's way to its coordinator, for any number of threads.
//
// A server has one session throughout. Locally, each request has its own, so that between requests
// nothing is held: the coordinator of a `trawl run` ends with that command, and any other can
// start. While no coordinator runs and the database does not change, an answer stays true, and is
// given again without starting one.
class CoordinatorLink {
 public:
  struct Answer {
    std::string json;
    bool complete = true;  // False if asking again would give more.
  };

  explicit CoordinatorLink(const SessionOptions& options);

  std::shared_ptr<client::Session> Open(client::Session::Access access) const;

  // Returns what `read` answers, or its refusal. Requests with the same key get the same answer
  // from the same state. Throws whatever else `read` does.
  HttpResponse Read(const std::string& key, const std::function<Answer(client::Session&)>& read);

 private:
  // When the database's files were last written.
  using Stamp = std::vector<std::filesystem::file_time_type>;

  SessionOptions options_;
  std::shared_ptr<client::Session> remote_;
  std::mutex mutex_;
  std::map<std::string, std::pair<Stamp, HttpResponse>> remembered_;  // Guarded by `mutex_`.
};

}  // namespace trawl::web
