#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>

#include "common/base/integers.h"

namespace trawl::web {

struct HttpRequest {
  bool is_post = false;  // Otherwise it is a GET.
  std::string path;      // What follows the secret and its slash.
  std::map<std::string, std::string> query;

  // The value of a parameter of the query, which is empty if it is absent.
  std::string Get(const std::string& name) const {
    const auto found = query.find(name);
    return found == query.end() ? "" : found->second;
  }
};

struct HttpResponse {
  std::string body;
  int status = 200;
  std::string type = "application/json";
};

// Serves loopback, under a secret path. It refuses a request that lacks the secret, that names
// another host, or that comes from a page of another origin.
class HttpServer {
 public:
  // The handler is called on several threads at once.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // Takes the port, or a free one if it is 0. `policy` is the Content-Security-Policy of every
  // response. Throws Failure if the port cannot be had.
  HttpServer(Index port, const std::string& policy, Handler handler);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  // "http://127.0.0.1:PORT/SECRET/".
  std::string address() const;
  // An address that leads to that one, but only once. Other users of the machine can read a
  // browser's command line, so the secret itself must not be on it.
  std::string IssueOneTimeAddress();

  // Returns once a stop has been requested and every request has been answered.
  void Serve(const std::stop_token& stop);

 private:
  class Implementation;

  std::unique_ptr<Implementation> implementation_;
};

}  // namespace trawl::web
