#include "ingest/calendar/month_day.h"

#include <algorithm>

#include "ingest/cells/ranges.h"
#include "ingest/time/times.h"

namespace trawl::ingest {
namespace {

namespace chrono = std::chrono;
using DayKind = MonthDay::Kind;

constexpr unsigned kLastDate = 31;
constexpr unsigned kLastWeek = 5;

// Every rule, the plainest first. Days that all end their months are taken for the months' ends.
std::vector<MonthDay> AllRules() {
  std::vector<MonthDay> rules;
  for (const DayKind kind : {DayKind::kDate, DayKind::kWeekdayBefore}) {
    for (unsigned date = kLastDate; date > 0; --date) rules.push_back({kind, date});
  }
  for (unsigned date = 1; date <= kLastDate; ++date)
    rules.push_back({DayKind::kWeekdayAfter, date});
  for (unsigned week = kLastWeek; week > 0; --week) {
    for (unsigned weekday = 0; weekday < 7; ++weekday)
      rules.push_back({DayKind::kNthWeekday, week, chrono::weekday(weekday)});
  }
  return rules;
}

bool Names(const MonthDay& rule, chrono::sys_days day) {
  // A weekend moves a date by up to two days, perhaps into another month.
  constexpr chrono::days kShift(2);
  return rule.In(MonthOf(day - kShift)) == day || rule.In(MonthOf(day + kShift)) == day;
}

}  // namespace

chrono::sys_days MonthDay::In(chrono::year_month month) const {
  if (kind == DayKind::kNthWeekday) {
    return number == kLastWeek ? chrono::sys_days(month / weekday[chrono::last])
                               : chrono::sys_days(month / weekday[number]);
  }
  const chrono::sys_days day = month / std::min(chrono::day(number), (month / chrono::last).day());
  const chrono::weekday falls_on(day);
  if (kind == DayKind::kDate || falls_on.iso_encoding() <= 5) return day;
  return kind == DayKind::kWeekdayBefore ? day - (falls_on - chrono::Friday)
                                         : day + (chrono::Monday - falls_on);
}

MonthDays FindMonthDays(std::span<const Index> times, Index count) {
  static const std::vector<MonthDay> rules = AllRules();
  std::vector<chrono::sys_days> left = Transformed(times, DayOf);
  MonthDays found;
  while (std::ssize(found.days) < count && !left.empty()) {
    MonthDay best;
    Index most = 0;
    for (const MonthDay& rule : rules) {
      if (most == std::ssize(left)) break;
      const Index named = std::ranges::count_if(left, [&](auto day) { return Names(rule, day); });
      if (named <= most) continue;
      most = named;
      best = rule;
    }
    found.days.push_back(best);
    found.matches += most;
    std::erase_if(left, [&](auto day) { return Names(best, day); });
  }
  return found;
}

}  // namespace trawl::ingest
