#include "web/live/live_site.h"

#include <charconv>
#include <exception>

#include "client/sweeps/training.h"
#include "client/view/words.h"
#include "web/model_figures.h"
#include "web/page.h"
#include "web/sweep_json.h"

namespace trawl::web {
namespace {

using Access = client::Session::Access;

Index WholeNumber(const HttpRequest& request, const std::string& name) {
  const std::string text = request.Get(name);
  const char* const end = text.data() + text.size();
  Index number = 0;
  if (const auto [last, error] = std::from_chars(text.data(), end, number);
      error != std::errc() || last != end)
    throw BadInput(Quoted(name), " must be a whole number");
  return number;
}

bool HasFinalForecast(client::Client& client, const v1::Sweep& sweep) {
  if (sweep.task() != v1::TASK_FORECAST || !client::HasEnded(sweep)) return false;
  const auto found =
      client::UnlessRefused([&] { return client.GetSweep(client::FinalName(sweep.id())); });
  return found && found->state() == v1::SWEEP_STATE_COMPLETED;
}

bool IsCommand(const std::string& path) {
  return path == "api/pause" || path == "api/resume" || path == "api/cancel";
}

}  // namespace

LiveSite::LiveSite(const SessionOptions& options, const std::string& sweep)
    : destination_(options.destination), link_(options), training_(options) {
  std::string id;
  if (!sweep.empty()) {
    id = link_.Open(Access::kRead)->client().GetTrial({.sweep = sweep}).sweep().id();
  } else if (!destination_.local()) {
    link_.Open(Access::kRead)->client().ListWorkers();
  }
  const std::string place =
      destination_.local() ? destination_.state.native() : destination_.server;
  page_ = RenderPage(PageKind::kLive,
                     ObjectText({{"sweep", StringText(id)}, {"place", StringText(place)}}));
}

std::string LiveSite::Policy() { return PolicyOf(PageKind::kLive); }

HttpResponse LiveSite::Answer(const HttpRequest& request) try {
  if (request.is_post != IsCommand(request.path))
    return {.body = R"({"error":"commands take POST, and all else takes GET"})", .status = 405};
  return request.is_post ? Command(request) : Query(request);
} catch (const Error& error) {
  return ErrorResponse(error);
} catch (const std::exception& error) {
  return ErrorResponse(Failure(error.what()));
}

HttpResponse LiveSite::Query(const HttpRequest& request) {
  const std::string& path = request.path;
  if (path.empty()) return {.body = page_, .type = "text/html; charset=utf-8"};
  if (path == "api/training")
    return {.body = StringText(training_.FailureOf(request.Get("sweep")))};
  if (path == "api/importance") {
    // The page's trials may have come from a remembered answer, after the sweep was forgotten.
    const std::shared_ptr<LiveSweep> sweep = SweepFor(request);
    if (!sweep->listed()) sweep->Since(link_.Open(Access::kRead)->client(), 0);
    return {.body = sweep->EstimateImportance(link_)};
  }
  if (path == "api/model") return {.body = ModelFor(request)->json};
  if (path == "api/series") {
    const std::shared_ptr<const ModelFigures> model = ModelFor(request);
    if (!model->forecast) throw NotFound("the trial has no forecast");
    return {.body = model->forecast->SeriesJson(WholeNumber(request, "place"))};
  }
  // A user may open the page first, and start a sweep afterwards.
  if (!destination_.HasState()) {
    if (path == "api/overview") return {.body = OverviewJson({}, {})};
    throw NotFound("there are no sweeps in ", Quoted(destination_.state.native()));
  }
  std::string key = path;
  for (const auto& [name, value] : request.query) key += Concat("&", name, "=", value);
  return link_.Read(key, [&](client::Session& session) { return Poll(session, request); });
}

CoordinatorLink::Answer LiveSite::Poll(client::Session& session, const HttpRequest& request) {
  client::Client& client = session.client();
  if (request.path == "api/overview")
    return {OverviewJson(client.ListSweeps(), client.ListWorkers())};
  if (request.path == "api/status") {
    const v1::Sweep sweep = client.GetSweep(request.Get("sweep"));
    return {StatusJson(sweep, destination_, HasFinalForecast(client, sweep))};
  }
  if (request.path == "api/content")
    return SweepFor(request)->Since(client, WholeNumber(request, "revision"));
  if (request.path == "api/log") {
    const v1::GetTrialResponse found = client.GetTrial({.trial = request.Get("trial")});
    return {LogJson(client, found.sweep(), found.trial())};
  }
  throw NotFound("there is no ", Quoted(request.path));
}

std::shared_ptr<LiveSweep> LiveSite::SweepFor(const HttpRequest& request) {
  const std::string id = request.Get("sweep");
  return sweeps_.Get(id, [&] { return std::make_shared<LiveSweep>(id); });
}

// The page changes `version` when the figures would differ, as when the final forecast is trained.
std::shared_ptr<const ModelFigures> LiveSite::ModelFor(const HttpRequest& request) {
  const std::string trial = request.Get("trial");
  return models_.Get(trial + " " + request.Get("version"), [&] {
    return std::make_shared<const ModelFigures>(DrawStoredModel(*link_.Open(Access::kRead), trial));
  });
}

HttpResponse LiveSite::Command(const HttpRequest& request) {
  const std::string id = request.Get("sweep");
  // A lost parameter must not come to mean the latest sweep.
  if (id.empty()) throw BadInput("name the sweep");
  const std::shared_ptr<client::Session> session = link_.Open(Access::kWrite);
  client::Client& client = session->client();
  if (request.path == "api/pause") client.PauseSweep(id);
  if (request.path == "api/cancel") client.CancelSweep(id);
  if (request.path == "api/resume") {
    const v1::Sweep sweep = client.ResumeSweep(id);
    if (destination_.local() && sweep.workers() == 0) training_.Start(sweep.id());
  }
  return {.body = "{}"};
}

}  // namespace trawl::web
