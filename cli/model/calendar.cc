#include "cli/model/calendar.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <optional>
#include <set>

namespace trawl::cli {
namespace {

namespace chrono = std::chrono;

constexpr Index kSecond = 1000;
constexpr Index kHour = 3600 * kSecond;
constexpr Index kDay = 24 * kHour;
constexpr Index kWeek = 7 * kDay;

// The rhythm is read from this many of the latest rows, and the week's from this many weeks.
constexpr std::size_t kRecentRows = 200;
constexpr Index kRecentWeeks = 4;

Index Within(Index period, Index time) { return ((time % period) + period) % period; }

chrono::year_month_day DateOf(Index time) {
  return chrono::sys_days(chrono::days((time - Within(kDay, time)) / kDay));
}

Index Midnight(chrono::sys_days day) { return day.time_since_epoch().count() * kDay; }

// The median, which weekends and outages do not move. Nothing if time never advances.
std::optional<Index> UsualStep(std::span<const Index> times) {
  std::vector<Index> steps;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] > times[i - 1]) steps.push_back(times[i] - times[i - 1]);
  }
  if (steps.empty()) return std::nullopt;
  std::ranges::sort(steps);
  return steps[(steps.size() - 1) / 2];
}

// Nothing unless the times keep to one part of the month, as months, quarters and years do.
std::optional<std::vector<Index>> NextMonths(std::span<const Index> times, Index step,
                                             Index count) {
  constexpr Index kMonth = 2'629'746 * kSecond;
  const Index months = (step + (kMonth / 2)) / kMonth;
  chrono::day earliest(31);
  chrono::day latest(1);
  for (const Index time : times) {
    earliest = std::min(earliest, DateOf(time).day());
    latest = std::max(latest, DateOf(time).day());
  }
  if (months == 0 || latest - earliest > chrono::days(5)) return std::nullopt;

  const auto is_last_day = [](Index time) { return DateOf(time + kDay).day() == chrono::day(1); };
  const chrono::year_month_day last = DateOf(times.back());
  // A month's first trading day falls back to its 1st, and its last to the last of all.
  chrono::day day = earliest == chrono::day(1) ? earliest : last.day();
  if (latest == chrono::day(31) || std::ranges::all_of(times, is_last_day)) day = chrono::day(31);

  std::vector<Index> next;
  for (Index i = 1; i <= count; ++i) {
    const chrono::year_month month = (last.year() / last.month()) + chrono::months(i * months);
    next.push_back(Midnight(month / std::min(day, (month / chrono::last).day())) +
                   Within(kDay, times.back()));
  }
  return next;
}

// The moments of the week, rounded down to `grain`, at which the recent weeks mostly had a row.
// Empty if there are too few weeks to tell, or if most rows fall at no such moment.
std::set<Index> WeeklyPattern(std::span<const Index> times, Index grain) {
  const Index weeks = std::min((times.back() - times.front()) / kWeek, kRecentWeeks);
  if (weeks < 1) return {};
  std::map<Index, Index> sightings;
  Index rows = 0;
  for (auto time = times.rbegin(); time != times.rend() && *time > times.back() - (weeks * kWeek);
       ++time) {
    sightings[Within(kWeek, *time) / grain * grain] += 1;
    rows += 1;
  }
  std::set<Index> pattern;
  for (const auto& [moment, count] : sightings) {
    if (2 * count >= weeks) pattern.insert(moment);
  }
  return 2 * std::ssize(pattern) * weeks >= rows ? pattern : std::set<Index>();
}

}  // namespace

std::vector<Index> NextTimes(std::span<const Index> times, Index count) {
  const std::span<const Index> recent = times.last(std::min(times.size(), kRecentRows));
  const std::optional<Index> step = UsualStep(recent);
  if (!step) return {};
  if (auto months = NextMonths(recent, *step, count)) return *std::move(months);

  // Daily rows may shift by an hour with summer time, so only their weekdays count.
  const bool daily = *step >= kDay - kHour && *step <= kDay + kHour;
  const Index grain = daily ? kDay : 1;
  const std::set<Index> pattern =
      daily || kDay % *step == 0 ? WeeklyPattern(times, grain) : std::set<Index>();
  std::vector<Index> next;
  for (Index time = times.back(); std::ssize(next) < count; next.push_back(time)) {
    if (pattern.empty()) {
      time += *step;
      continue;
    }
    const Index moment = Within(kWeek, time) / grain * grain;
    const auto later = pattern.upper_bound(moment);
    time += (later == pattern.end() ? *pattern.begin() + kWeek : *later) - moment;
  }
  return next;
}

std::vector<Index> NextTimes(const Dataset& dataset, Index count) {
  constexpr Index kRowsToShowRhythm = 10;
  if (dataset.times.empty()) return {};
  const std::vector<Group> groups = dataset.Groups();
  const auto times_of = [&](const Group& group) {
    return std::span(dataset.times).subspan(group.rows.begin, group.rows.size());
  };
  const std::span<const Index> longest =
      times_of(std::ranges::max(groups, {}, [](const Group& group) { return group.rows.size(); }));
  std::vector<Index> all;
  for (const Group& group : groups) {
    std::span<const Index> times = times_of(group);
    std::vector<Index> borrowed;
    if (std::ssize(times) < kRowsToShowRhythm) {
      borrowed.assign(longest.begin(), std::ranges::lower_bound(longest, times.front()));
      if (borrowed.empty() && times.size() == 1)
        borrowed = {times[0] - UsualStep(longest).value_or(0)};
      borrowed.insert(borrowed.end(), times.begin(), times.end());
      times = borrowed;
    }
    const std::vector<Index> next = NextTimes(times, count);
    if (next.empty()) return {};
    all.insert(all.end(), next.begin(), next.end());
  }
  return all;
}

TimeFormat::TimeFormat(std::span<const Index> times)
    : has_clock_(std::ranges::any_of(times, [](Index time) { return time % kDay != 0; })),
      has_fraction_(std::ranges::any_of(times, [](Index time) { return time % kSecond != 0; })) {}

std::string TimeFormat::operator()(Index time) const {
  const chrono::year_month_day date = DateOf(time);
  const chrono::hh_mm_ss clock{chrono::milliseconds(Within(kDay, time))};
  std::string text = fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                                 unsigned{date.day()});
  if (has_clock_) {
    text += fmt::format(" {:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(),
                        clock.seconds().count());
  }
  if (has_fraction_) text += fmt::format(".{:03}", clock.subseconds().count());
  return text;
}

}  // namespace trawl::cli
