#include "ingest/calendar/calendar.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

#include "ingest/cells/ranges.h"

namespace trawl::ingest {
namespace {

using Kind = Rhythm::Kind;

// A series shows its step in this many rows, or in the fewer if none is absent.
constexpr Index kRowsToShowStep = 10;
constexpr Index kEvenRowsToShowStep = 4;
constexpr Index kTimeToShowClosings = 3 * kWeek;
constexpr std::size_t kMostShared = 8;
constexpr std::size_t kMostEarlier = 64;

// How many times a rhythm expects from the first of `times` to the last.
Index ExpectedRows(const Rhythm& rhythm, std::span<const Index> times) {
  return rhythm.Between(rhythm.Nearest(times.front()), rhythm.Nearest(times.back()) + 1) + 1;
}

// What one series shows by itself.
struct Evidence {
  Calendar calendar;
  std::vector<Index> times;  // Steady, and strictly ascending.
  Index expected = 0;

  bool ShowsStep() const {
    const Index rows = std::ssize(times);
    return calendar.rhythm.kind != Kind::kUneven &&
           (rows >= kRowsToShowStep ? expected <= 2 * rows
                                    : rows >= kEvenRowsToShowStep && expected == rows);
  }
  bool ShowsClosings() const {
    return calendar.rhythm.step > kDay || times.back() - times.front() >= kTimeToShowClosings;
  }
};

Evidence Examine(TimelineView rows, ClockFinder& clocks) {
  Evidence own{.times = Advancing(rows.times)};
  auto& [rhythm, clock] = own.calendar;
  rhythm = FindRhythm(own.times);
  clock = clocks.Find(rows, rhythm);
  if (clock.kind != SeriesClock::Kind::kWritten) {
    own.times = Advancing(clock.SteadyTimes(rows));
    rhythm = FindRhythm(own.times);
  }
  own.expected = ExpectedRows(rhythm, own.times);
  return own;
}

// The rhythms that series may borrow, those of the longest first.
class SharedRhythms {
 public:
  void Offer(const Evidence& series) {
    const bool is_sure = std::ssize(series.times) >= kRowsToShowStep && series.ShowsClosings();
    if (series.ShowsStep() && (is_sure || rhythms_.empty()) && rhythms_.size() < kMostShared)
      Add(series.calendar.rhythm);
  }

  void Add(const Rhythm& rhythm) {
    const auto is_alike = [&](const Rhythm& other) {
      return other.step == rhythm.step && other.open == rhythm.open && other.days == rhythm.days &&
             other.Expects(rhythm.Nearest(rhythm.origin)) ==
                 rhythm.Expects(rhythm.Nearest(rhythm.origin));
    };
    if (rhythm.step > 0 && std::ranges::none_of(rhythms_, is_alike)) rhythms_.push_back(rhythm);
  }

  Rhythm RhythmFor(const Evidence& series, bool finest) const {
    Rhythm best = series.ShowsStep() ? WithBorrowedClosings(series) : Borrowed(series);
    for (const Rhythm& other : rhythms_) {
      if (finest && other.step < best.step && other.ExpectsAll(series.times)) best = other;
    }
    return best;
  }

 private:
  // A series that often lacks rows, or is only days long, cannot tell by itself when it is closed.
  const Rhythm& WithBorrowedClosings(const Evidence& series) const {
    const Rhythm* best = &series.calendar.rhythm;
    Index fewest = series.ShowsClosings() ? series.expected : std::numeric_limits<Index>::max();
    for (const Rhythm& other : rhythms_) {
      if (fewest <= std::ssize(series.times)) break;
      if (other.step != best->step || !other.ExpectsAll(series.times)) continue;
      if (const Index expected = ExpectedRows(other, series.times); expected < fewest) {
        fewest = expected;
        best = &other;
      }
    }
    return *best;
  }

  // The first rhythm of which the series has half the rows, or else the one that it fills best.
  Rhythm Borrowed(const Evidence& series) const {
    const Rhythm* best = nullptr;
    Index fewest = std::numeric_limits<Index>::max();
    for (const Rhythm& other : rhythms_) {
      if (!other.ExpectsAll(series.times)) continue;
      const Index expected =
          std::max(ExpectedRows(other, series.times), 2 * std::ssize(series.times));
      if (expected >= fewest) continue;
      fewest = expected;
      best = &other;
    }
    if (best != nullptr) return *best;
    if (series.times.size() > 1 || rhythms_.empty()) return series.calendar.rhythm;
    const Rhythm& usual = rhythms_.front();
    return usual.kind == Kind::kMonthly ? usual : FixedRhythm(series.times, usual.step);
  }

  std::vector<Rhythm> rhythms_;
};

std::vector<std::size_t> LongestFirst(std::span<const TimelineView> series) {
  std::vector<std::size_t> order = Iota(series.size());
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t s) { return series[s].times.size(); });
  return order;
}

ClockFinder ClockFinderFor(std::span<const TimelineView> series,
                           std::span<const TimelineView> earlier) {
  Index first = std::numeric_limits<Index>::max();
  Index last = std::numeric_limits<Index>::min();
  for (const std::span<const TimelineView> some : {series, earlier}) {
    for (const TimelineView& rows : some) {
      first = std::min(first, rows.times.front());
      last = std::max(last, rows.times.back());
    }
  }
  return {first, last};
}

// How many expected times there will be from each row to the next, in turn. That is the usual
// number, or a pattern such as the 4, 4 and 5 weeks of a retailer's months.
std::vector<Index> NextStrides(const Rhythm& rhythm, std::span<const Index> times) {
  constexpr Index kStridingRows = 200;
  constexpr Index kLatestRows = 24;
  constexpr Index kLongest = 1000;
  if (std::ssize(times) < kRowsToShowStep) return {1};
  const std::vector<Index> strides = rhythm.Strides(Latest(times, kStridingRows));
  const std::span<const Index> latest = Latest(strides, kLatestRows);
  const Index usual =
      std::min({LowerMedian({latest.begin(), latest.end()}), LowerMedian(strides), kLongest});
  // A pattern must have held three times running.
  for (Index length = 2; usual > 1 && length <= 4 && 3 * length <= std::ssize(strides); ++length) {
    const std::span<const Index> rounds = Latest(strides, 3 * length);
    if (std::ranges::equal(rounds.first(2 * length), rounds.last(2 * length)) &&
        std::ranges::max(rounds) <= 2 * usual)
      return {rounds.end() - length, rounds.end()};
  }
  return {usual};
}

}  // namespace

std::vector<Calendar::Hole> Calendar::Holes(TimelineView rows) const {
  if (rhythm.kind == Kind::kUneven) return {};
  const std::vector<Index> times = clock.SteadyTimes(rows);
  std::vector<Hole> holes;
  Index latest = times.front();
  Index taken = rhythm.Nearest(latest);  // The last expected time that has its row.
  for (Index row = 1; row < std::ssize(times); ++row) {
    const Index time = times[row];
    if (time <= latest) continue;
    const Index nearest = rhythm.Nearest(time);
    // A fixed step may have had another phase in the past, so it is counted from the row before.
    const bool in_step = rhythm.kind == Kind::kFixed && IsWholeSteps(time - latest, rhythm.step);
    const Index after = in_step ? latest : taken;
    const Index size = rhythm.Between(after, in_step ? time - (rhythm.step / 2) : nearest);
    if (size > 0) holes.push_back({.row = row, .after = after, .size = size});
    // A row at an odd time stands in for the next, as a Monday does for a week of holidays.
    taken = in_step || rhythm.Expects(time) ? nearest : std::max(nearest, rhythm.After(taken));
    latest = time;
  }
  return holes;
}

Calendar::Hole Calendar::HoleUntil(TimelineView rows, TimelineView end) const {
  const Index after = rhythm.Nearest(clock.SteadyTimes(rows).back());
  return {.row = std::ssize(rows.times),
          .after = after,
          .size = rhythm.Between(after, clock.SteadyTimes(end).back() + 1)};
}

void Calendar::AppendTimesOf(const Hole& hole, Timeline& times) const {
  Index time = hole.after;
  for (Index i = 0; i < hole.size; ++i) {
    time = rhythm.After(time);
    clock.Append(time, rhythm.step, times);
  }
}

void Calendar::AppendNext(TimelineView rows, Index count, Timeline& times) const {
  const std::vector<Index> steady = Advancing(clock.SteadyTimes(rows));
  const std::vector<Index> strides = NextStrides(rhythm, steady);
  Index time = rhythm.Nearest(steady.back());
  // A last row that is earlier than a holiday would make it is the week or the month so far, and
  // does not stand for the next.
  if (rhythm.step > kDay && time - steady.back() > std::min(rhythm.step / 3, 4 * kDay))
    time = rhythm.Nearest(time - rhythm.step);
  const Index end = std::ssize(times.times) + count;
  for (std::size_t turn = 0; std::ssize(times.times) < end; ++turn) {
    for (Index i = 0; i < strides[turn % strides.size()]; ++i) time = rhythm.After(time);
    clock.Append(time, rhythm.step, times);
  }
}

Calendars FindCalendars(std::span<const TimelineView> series, std::span<const TimelineView> earlier,
                        bool omits_zeros) {
  ClockFinder clocks = ClockFinderFor(series, earlier);
  SharedRhythms shared;
  Calendars found;
  for (const std::size_t s : LongestFirst(earlier)) {
    if (found.earlier.size() == kMostEarlier) break;
    const Evidence own = Examine(earlier[s], clocks);
    shared.Offer(own);
    found.earlier.push_back(own.calendar.rhythm);
  }

  std::vector<Evidence> own(series.size());
  std::optional<std::size_t> last;
  for (const std::size_t s : LongestFirst(series)) {
    // In most files, many series have the very same times.
    const bool same = last && std::ranges::equal(series[s].times, series[*last].times) &&
                      std::ranges::equal(series[s].offsets, series[*last].offsets);
    own[s] = same ? own[*last] : Examine(series[s], clocks);
    shared.Offer(own[s]);
    last = s;
  }
  // Products that are each sold rarely show the shop's days together.
  if (series.size() > 1 && !std::ranges::all_of(own, &Evidence::ShowsStep)) {
    const auto steady = [](const Evidence& one) { return TimelineView{.times = one.times}; };
    shared.Add(FindRhythm(AllTimes(Transformed(own, steady))));
  }
  for (const Evidence& one : own)
    found.series.push_back(
        {.rhythm = shared.RhythmFor(one, omits_zeros), .clock = one.calendar.clock});
  return found;
}

std::vector<Index> AllTimes(std::span<const TimelineView> series) {
  std::vector<Index> times;
  std::span<const Index> last;
  for (const TimelineView& rows : series) {
    if (!std::ranges::equal(rows.times, std::exchange(last, rows.times))) Append(times, rows.times);
  }
  if (!std::ranges::is_sorted(times)) std::ranges::sort(times);
  return Advancing(times);
}

}  // namespace trawl::ingest
