#include "web/live/coordinator_link.h"

#include "web/json_text.h"

namespace trawl::web {
namespace {

using Access = client::Session::Access;

// Only the small answers to polls are asked for again.
constexpr std::size_t kMostRemembered = 64;
constexpr std::size_t kMostRememberedBytes = 1'000'000;

int StatusOf(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::kBadInput: return 400;
    case Error::Kind::kNotFound: return 404;
    case Error::Kind::kUnavailable: return 503;
    case Error::Kind::kFailure: return 500;
  }
  Unreachable();
}

}  // namespace

HttpResponse ErrorResponse(const Error& error) {
  return {.body = ObjectText({{"error", StringText(error.what())}}),
          .status = StatusOf(error.kind())};
}

CoordinatorLink::CoordinatorLink(const SessionOptions& options) : options_(options) {
  if (!options.destination.local()) remote_ = options.Open(Access::kRead);
}

std::shared_ptr<client::Session> CoordinatorLink::Open(Access access) const {
  return remote_ ? remote_ : options_.Open(access);
}

HttpResponse CoordinatorLink::Read(const std::string& key,
                                   const std::function<Answer(client::Session&)>& read) {
  // The stamp is taken first, so that a change during the read makes the answer stale.
  Stamp stamp;
  if (!options_.destination.IsUp()) {
    const std::filesystem::path database =
        options_.destination.state / StateDirectory::kDatabaseName;
    std::error_code absent;
    for (const char* ending : {"", "-wal"})
      stamp.push_back(std::filesystem::last_write_time(database.native() + ending, absent));
    const std::scoped_lock lock(mutex_);
    const auto found = remembered_.find(key);
    if (found != remembered_.end() && found->second.first == stamp) return found->second.second;
  }

  HttpResponse response;
  try {
    Answer answer = read(*Open(Access::kRead));
    response.body = std::move(answer.json);
    if (!answer.complete) return response;
  } catch (const Error& error) {
    if (!error.is_refusal()) throw;
    response = ErrorResponse(error);
  }
  if (!stamp.empty() && response.body.size() <= kMostRememberedBytes) {
    const std::scoped_lock lock(mutex_);
    if (remembered_.size() == kMostRemembered) remembered_.clear();
    remembered_[key] = {stamp, response};
  }
  return response;
}

}  // namespace trawl::web
