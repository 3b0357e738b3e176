#include "web/live/http_server.h"

#include <httplib.h>
#include <openssl/crypto.h>

#include <cerrno>
#include <cstring>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

#include "common/base/error.h"
#include "common/net/random_hex.h"

namespace trawl::web {
namespace {

constexpr const char* kLoopback = "127.0.0.1";

// "/SECRET/".
std::string NewSecretPath() {
  constexpr Index kSecretBytes = 16;
  return Concat("/", RandomHex(kSecretBytes), "/");
}

// Takes as long whichever character differs.
bool StartsWithSecret(std::string_view path, std::string_view secret) {
  return !secret.empty() && path.size() >= secret.size() &&
         CRYPTO_memcmp(path.data(), secret.data(), secret.size()) == 0;
}

// A name that someone else's DNS points at loopback is refused. Any port will do, since a tunnel
// may have another at its near end.
bool IsOwnOrigin(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  const std::size_t colon = host.find(':');
  const std::string name = host.substr(0, colon);
  const bool plain_port = colon == std::string::npos ||
                          host.find_first_not_of("0123456789", colon + 1) == std::string::npos;
  return (name == kLoopback || name == "localhost") && plain_port &&
         (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host);
}

HttpResponse Refusal(int status, const char* reason) {
  return {.body = Concat(reason, "\n"), .status = status, .type = "text/plain"};
}

}  // namespace

class HttpServer::Implementation {
 public:
  Implementation(int port, const std::string& policy, Handler handler)
      : handler_(std::move(handler)) {
    // The library's default would let another program share the port.
    server_.set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    // No request's body is read, so a connection must not be used again.
    server_.set_keep_alive_max_count(1);
    server_.set_default_headers({{"Content-Security-Policy", policy + "; frame-ancestors 'none'"},
                                 {"Cache-Control", "no-store"},
                                 {"Cross-Origin-Opener-Policy", "same-origin"},
                                 {"Cross-Origin-Resource-Policy", "same-origin"},
                                 {"Referrer-Policy", "no-referrer"},
                                 {"X-Content-Type-Options", "nosniff"}});
    server_.set_pre_routing_handler([this](const httplib::Request& in, httplib::Response& out) {
      HttpResponse response = Answer(in, out);
      out.status = response.status;
      out.set_content(std::move(response.body), response.type);
      return httplib::Server::HandlerResponse::Handled;
    });

    port_ = port == 0 ? server_.bind_to_any_port(kLoopback) : port;
    if (port_ < 0 || (port != 0 && !server_.bind_to_port(kLoopback, port))) {
      throw Failure("cannot listen on ", kLoopback, ":", port, " (", std::strerror(errno),
                    "); choose another --port, or leave it out to get a free one");
    }
  }

  std::string AddressOf(const std::string& path) const {
    return Concat("http://", kLoopback, ":", port_, path);
  }
  const std::string& secret() const { return secret_; }

  std::string IssueTicket() {
    const std::scoped_lock lock(mutex_);
    return ticket_ = NewSecretPath();
  }

  void Serve(const std::stop_token& stop) {
    // A server that is not yet running would miss the request to stop.
    std::jthread listening([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();
    const std::stop_callback on_stop(stop, [this] { server_.stop(); });
    listening.join();
  }

 private:
  bool RedeemTicket(std::string_view path) {
    const std::scoped_lock lock(mutex_);
    if (!StartsWithSecret(path, ticket_)) return false;
    ticket_.clear();
    return true;
  }

  HttpResponse Answer(const httplib::Request& in, httplib::Response& out) {
    if (!IsOwnOrigin(in)) return Refusal(403, "Trawl serves only its own page, on loopback.");
    if (in.method != "GET" && in.method != "POST") return Refusal(405, "Use GET or POST.");
    if (RedeemTicket(in.path)) {
      out.set_header("Location", secret_);
      return Refusal(303, "The page is at another address.");
    }
    if (!StartsWithSecret(in.path, secret_))
      return Refusal(403, "Open the whole address that 'trawl ui' printed.");
    return handler_({.is_post = in.method == "POST",
                     .path = in.path.substr(secret_.size()),
                     .query = {in.params.begin(), in.params.end()}});
  }

  Handler handler_;
  const std::string secret_ = NewSecretPath();
  std::mutex mutex_;
  std::string ticket_;  // Guarded by `mutex_`.
  httplib::Server server_;
  int port_ = 0;
};

HttpServer::HttpServer(Index port, const std::string& policy, Handler handler)
    : implementation_(
          std::make_unique<Implementation>(static_cast<int>(port), policy, std::move(handler))) {}

HttpServer::~HttpServer() = default;

std::string HttpServer::address() const {
  return implementation_->AddressOf(implementation_->secret());
}

std::string HttpServer::IssueOneTimeAddress() {
  return implementation_->AddressOf(implementation_->IssueTicket());
}

void HttpServer::Serve(const std::stop_token& stop) { implementation_->Serve(stop); }

}  // namespace trawl::web
