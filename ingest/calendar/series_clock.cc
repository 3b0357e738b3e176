#include "ingest/calendar/series_clock.h"

#include <algorithm>
#include <utility>

#include "ingest/cells/ranges.h"

namespace trawl::ingest {
namespace {

using ClockKind = SeriesClock::Kind;

constexpr Index kMostSearches = 200;

bool Agrees(const Zone& zone, TimelineView written) {
  for (std::size_t row = 0; row < written.times.size(); ++row) {
    if (zone.OffsetAt(written.times[row] - written.offsets[row]) != written.offsets[row])
      return false;
  }
  return true;
}

// The changes that the offsets show, each at the first row that has its offset.
Zone OwnZone(TimelineView written) {
  Zone zone{.first_offset = written.offsets[0]};
  for (std::size_t row = 1; row < written.times.size(); ++row) {
    const std::int32_t offset = written.offsets[row];
    if (offset != written.offsets[row - 1])
      zone.changes.push_back({written.times[row] - offset, offset});
  }
  return zone;
}

// Whether the rows keep their step in UTC, and not on the clock, where the offset changes.
bool KeepsToUtc(TimelineView written, const Rhythm& rhythm) {
  if (rhythm.kind == Rhythm::Kind::kUneven) return true;
  if (rhythm.step <= kHour) return rhythm.kind == Rhythm::Kind::kFixed;
  const Index step = rhythm.step < kDay ? rhythm.step : kDay;
  Index votes = 0;
  for (std::size_t row = 1; row < written.times.size(); ++row) {
    const Index on_clock = written.times[row] - written.times[row - 1];
    const Index elapsed = on_clock - written.offsets[row] + written.offsets[row - 1];
    votes += (elapsed % step == 0 ? 1 : 0) - (on_clock % step == 0 ? 1 : 0);
  }
  return votes > 0;
}

// How the times at which a series opens and closes compare with those of a week earlier.
class WeeklyShifts {
 public:
  // Where `instants` are a day apart, each both opens and closes.
  explicit WeeklyShifts(std::span<const Index> instants) {
    constexpr Index kShortestClosing = 3 * kHour;
    constexpr Index kMostEdges = 2000;
    std::vector<Index> openings;
    std::vector<Index> closings;
    for (std::size_t row = 1; row < instants.size(); ++row) {
      if (instants[row] - instants[row - 1] < kShortestClosing) continue;
      closings.push_back(instants[row - 1]);
      openings.push_back(instants[row]);
    }
    Add(Latest(openings, kMostEdges));
    Add(Latest(closings, kMostEdges));
  }

  bool AnyMoved() const {
    return std::ranges::any_of(edges_,
                               [](const Edge& edge) { return edge.shift.value_or(0) != 0; });
  }

  // Counts the openings and closings in the weeks after a zone's changes.
  struct Votes {
    Index all = 0;
    Index moved = 0;  // Those that moved with the clocks.
    Index stayed = 0;

    bool IsConvincing() const { return moved >= 2 && moved > 2 * stayed && 3 * moved >= all; }
  };

  Votes Under(const Zone& zone) const {
    Votes votes;
    for (const auto& [instant, shift] : edges_) {
      const Index change = zone.OffsetAt(instant) - zone.OffsetAt(instant - kWeek);
      if (change == 0) continue;
      ++votes.all;
      votes.moved += shift == -change ? 1 : 0;
      votes.stayed += shift == 0 ? 1 : 0;
    }
    return votes;
  }

 private:
  struct Edge {
    Index instant = 0;
    std::optional<Index> shift;  // Nothing if the week before had no such edge.
  };

  void Add(std::span<const Index> instants) {
    for (const Index instant : instants) {
      if (instant - kWeek + kHour < instants.front()) continue;
      Edge& edge = edges_.emplace_back(Edge{.instant = instant});
      for (const Index shift : {kHour, -kHour, Index{0}}) {
        if (std::ranges::binary_search(instants, instant - kWeek - shift)) edge.shift = shift;
      }
    }
  }

  std::vector<Edge> edges_;
};

// The hours that times with no offsets skip or repeat.
class OddHours {
 public:
  OddHours(std::span<const Index> times, Index step) : times_(Advancing(times)), step_(step) {
    for (std::size_t row = 1; row < times.size(); ++row) {
      if (times[row] <= times[row - 1]) repeats_.push_back(times[row]);
    }
    std::ranges::sort(repeats_);
    skips_ = std::ranges::count(StepsBetween(times_), kHour + step);
  }

  bool Any() const { return skips_ > 0 || !repeats_.empty(); }

  // Counts the changes of a zone that fall among the times, by whether the times show them.
  struct Votes {
    Index skipped = 0;
    Index not_skipped = 0;
    Index repeated = 0;
    Index not_repeated = 0;
  };

  Votes Under(const Zone& zone) const {
    Votes votes;
    Index before = zone.first_offset;
    for (const auto& [instant, offset] : zone.changes) {
      const Index from = instant + std::min<Index>(before, offset);
      const Index to = instant + std::max<Index>(before, offset);
      const bool forward = offset > std::exchange(before, offset);
      const auto row = std::ranges::lower_bound(times_, from);
      if (row == times_.begin() || row == times_.end()) continue;
      if (forward) {
        votes.not_skipped += *row < to ? 1 : 0;
        votes.skipped += *row >= to && *row - *std::prev(row) == kHour + step_ ? 1 : 0;
      } else if (const auto again = std::ranges::lower_bound(repeats_, from);
                 again != repeats_.end() && *again < to) {
        ++votes.repeated;
      } else if (*row < to && times_.back() >= to) {
        ++votes.not_repeated;
      }
    }
    return votes;
  }

  // How strongly the times point to a zone, or 0 if chance could explain them.
  Index Evidence(const KnownZone& known) const {
    constexpr Index kFew = 3;
    constexpr Index kWidespread = 4;
    const Votes votes = Under(*known.zone);
    if (votes.not_skipped > 0) return 0;
    const Index rare = kFew + (std::ssize(times_) / 100);
    const Index evidence = (skips_ <= rare ? votes.skipped : 0) +
                           (std::ssize(repeats_) <= rare ? 2 * votes.repeated : 0);
    const bool one_is_enough =
        skips_ <= kFew && votes.not_repeated == 0 && known.places >= kWidespread;
    return evidence > 1 || one_is_enough ? evidence : 0;
  }

 private:
  std::vector<Index> times_;
  Index step_;
  std::vector<Index> repeats_;
  Index skips_ = 0;
};

// The first of the zones with the most evidence, or null if none has any.
std::shared_ptr<const Zone> BestZone(std::span<const KnownZone> zones, const auto& evidence_for) {
  std::shared_ptr<const Zone> best;
  Index most = 0;
  for (const KnownZone& known : zones) {
    if (const Index evidence = evidence_for(known); evidence > most) {
      most = evidence;
      best = known.zone;
    }
  }
  return best;
}

std::shared_ptr<const Zone> FirstZone(std::span<const std::shared_ptr<const Zone>> zones,
                                      const auto& fits) {
  const auto found = std::ranges::find_if(zones, [&](const auto& zone) { return fits(*zone); });
  return found == zones.end() ? nullptr : *found;
}

}  // namespace

std::vector<Index> SeriesClock::SteadyTimes(TimelineView written) const {
  std::vector<Index> steady(written.times.begin(), written.times.end());
  for (std::size_t row = 0; kind != ClockKind::kWritten && row < steady.size(); ++row) {
    const Index time = written.times[row];
    if (kind == ClockKind::kShifted) {
      steady[row] += zone->OffsetAt(time - offset) - zone->first_offset;
    } else if (!written.offsets.empty()) {
      steady[row] -= written.offsets[row];
    } else {
      steady[row] = zone->InstantOf(time);
      if (row > 0 && steady[row] <= steady[row - 1]) steady[row] = zone->LastInstantOf(time);
    }
  }
  return steady;
}

void SeriesClock::Append(Index steady, Index step, Timeline& written) const {
  if (!zone) {
    written.times.push_back(steady);
    return;
  }
  Index instant = steady;
  if (kind != ClockKind::kElapsed) {
    const Index local = kind == ClockKind::kShifted ? steady - offset + zone->first_offset : steady;
    if (step <= kHour && !zone->FirstInstantOf(local)) return;
    instant = zone->InstantOf(local);
  }
  const std::int32_t ahead = kind == ClockKind::kShifted ? offset : zone->OffsetAt(instant);
  written.times.push_back(instant + ahead);
  if (writes_offsets) written.offsets.push_back(ahead);
}

SeriesClock ClockFinder::Find(TimelineView written, const Rhythm& rhythm) {
  const bool has_offsets = !written.offsets.empty();
  const auto has_clock = [](Index time) { return time % kDay != 0; };
  if (!has_offsets && std::ranges::none_of(written.times, has_clock)) return {};

  const std::shared_ptr<const Zone> zone = has_offsets ? ZoneOfOffsets(written) : nullptr;
  const bool is_even = rhythm.kind != Rhythm::Kind::kUneven;
  const bool never_closes = rhythm.kind == Rhythm::Kind::kFixed && rhythm.step <= kHour;
  if (is_even && !never_closes && (!zone || zone->changes.empty())) {
    if (std::optional<SeriesClock> clock = FindShifted(written)) return *std::move(clock);
  }
  if (zone) {
    const bool elapsed = !zone->changes.empty() && KeepsToUtc(written, rhythm);
    return {.kind = elapsed ? ClockKind::kElapsed : ClockKind::kWritten,
            .zone = zone,
            .writes_offsets = true};
  }
  if (!is_even || kHour % rhythm.step != 0) return {};
  return FindLocal(written.times, rhythm).value_or(SeriesClock());
}

std::shared_ptr<const Zone> ClockFinder::ZoneOfOffsets(TimelineView written) {
  const auto agrees = [&](const Zone& zone) { return Agrees(zone, written); };
  if (auto zone = FirstZone(offset_zones_, agrees)) return zone;
  auto own = std::make_shared<const Zone>(OwnZone(written));
  if (own->changes.empty()) return own;
  for (const KnownZone& known : ZonesToSearch()) {
    if (agrees(*known.zone)) return offset_zones_.emplace_back(known.zone);
  }
  return own;
}

std::optional<SeriesClock> ClockFinder::FindShifted(TimelineView written) {
  const std::int32_t offset = written.offsets.empty() ? 0 : written.offsets[0];
  std::vector<Index> instants = Advancing(written.times);
  for (Index& instant : instants) instant -= offset;
  const WeeklyShifts shifts(instants);
  std::shared_ptr<const Zone> zone = FirstZone(shifted_zones_, [&](const Zone& found) {
    const WeeklyShifts::Votes votes = shifts.Under(found);
    return votes.moved >= 2 * votes.stayed;
  });
  if (!zone && shifts.AnyMoved()) {
    zone = BestZone(ZonesToSearch(), [&](const KnownZone& known) {
      const WeeklyShifts::Votes votes = shifts.Under(*known.zone);
      return votes.IsConvincing() ? votes.moved - votes.stayed : 0;
    });
    if (zone) shifted_zones_.push_back(zone);
  }
  if (!zone) return std::nullopt;
  return SeriesClock{.kind = ClockKind::kShifted,
                     .zone = zone,
                     .writes_offsets = !written.offsets.empty(),
                     .offset = offset};
}

std::optional<SeriesClock> ClockFinder::FindLocal(std::span<const Index> times,
                                                  const Rhythm& rhythm) {
  const OddHours hours(times, rhythm.step);
  std::shared_ptr<const Zone> zone = FirstZone(
      local_zones_, [&](const Zone& found) { return hours.Under(found).not_skipped == 0; });
  if (!zone && hours.Any()) {
    zone = BestZone(ZonesToSearch(), [&](const KnownZone& known) { return hours.Evidence(known); });
    if (zone) local_zones_.push_back(zone);
  }
  if (!zone) return std::nullopt;
  // Many exports skip the hour in spring, but have only one row for both hours in autumn.
  const OddHours::Votes votes = hours.Under(*zone);
  const bool elapsed = rhythm.kind == Rhythm::Kind::kFixed && votes.repeated >= votes.not_repeated;
  return SeriesClock{.kind = elapsed ? ClockKind::kElapsed : ClockKind::kWritten, .zone = zone};
}

std::span<const KnownZone> ClockFinder::ZonesToSearch() {
  if (++searches_ > kMostSearches) return {};
  if (!world_) world_ = ZonesThatChange(first_, last_);
  return *world_;
}

}  // namespace trawl::ingest
