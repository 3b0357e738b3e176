#include "ingest/tables/time_parts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "ingest/cells/amounts.h"

namespace trawl::ingest {
namespace {

using Doubt = Stamp::Doubt;
using Field = TimeField;

// A leap year, so that every day exists in it.
constexpr int kAnyYear = 2000;

std::optional<int> WholeNumber(std::string_view cell) {
  const std::optional<double> number = ParseReal(cell);
  if (!number || std::abs(*number) > 9999 || *number != std::floor(*number)) return std::nullopt;
  return static_cast<int>(*number);
}

// Reads "2024", "24", "FY2024", "2023/24" or "2024年".
std::optional<Stamp> ParseYearStamp(std::string_view cell) {
  if (const std::optional<int> year = WholeNumber(cell)) {
    const bool likely = (*year >= 0 && *year < 100) || *year >= 1000;
    return likely ? std::optional(Stamp::Of(*year, Field::kYear, 1)) : std::nullopt;
  }
  const std::optional<Stamp> stamp = ParseStamp(cell);
  if (stamp && NamesTwoYears(*stamp)) return FirstOfTwoYears(*stamp);
  return stamp && stamp->unit == Field::kYear ? stamp : std::nullopt;
}

// Reads "March", "03-Mar", "Q1", "M03" or "KW 12", as a part of any year.
std::optional<Stamp> ParseNamedPart(std::string_view cell, Edition edition = Edition::kLatest) {
  if (IsAmount(cell) || IsGap(cell)) return std::nullopt;
  std::optional<Stamp> stamp = ParseStamp(Concat(cell, " ", kAnyYear), edition);
  if (!stamp || stamp->unit != Field::kDay) return stamp;
  const bool numbered =
      stamp->order == DateOrder::kDayFirst && stamp->fields[0] == stamp->fields[1];
  return numbered ? std::optional(Stamp::Of(kAnyYear, Field::kMonth, stamp->fields[1]))
                  : std::nullopt;
}

// True if `is` holds of nearly all of the column's first cells.
bool Holds(const TimeCandidate& candidate, const auto& is) {
  const std::vector<std::string>& sample = candidate.column->sample;
  std::size_t misses = 0;
  return !sample.empty() && std::ranges::none_of(sample, [&](const std::string& cell) {
    return !is(cell) && ++misses > sample.size() / 8;
  });
}

bool HoldsNumbers(const TimeCandidate& candidate, int least, int most) {
  return Holds(candidate, [&](std::string_view cell) {
    const std::optional<int> number = WholeNumber(cell);
    return number && *number >= least && *number <= most;
  });
}

bool HoldsNames(const TimeCandidate& candidate) {
  return Holds(candidate, [](std::string_view cell) { return ParseNamedPart(cell).has_value(); });
}

bool IsUnnamed(const TimeCandidate& candidate) {
  return candidate.column->name.empty() || candidate.column->name.starts_with("Unnamed: ");
}

// Whether the numbers mostly stay, move by one or start again, as a measurement does not.
bool Counts(const TimeCandidate& candidate, int least, int most) {
  if (!HoldsNumbers(candidate, least, most)) return false;
  const std::vector<std::string>& sample = candidate.column->sample;
  Index rises = 0;
  Index falls = 0;
  Index moves = 0;
  for (std::size_t row = 1; row < sample.size(); ++row) {
    const int last = WholeNumber(sample[row - 1]).value_or(0);
    const int next = WholeNumber(sample[row]).value_or(0);
    moves += next != last ? 1 : 0;
    rises += next == last + 1 || (next == 1 && last > 3) ? 1 : 0;
    falls += next == last - 1 || (last == 1 && next > 3) ? 1 : 0;
  }
  return moves > 0 && 3 * std::max(rises, falls) >= 2 * moves;
}

int MostOf(Field field) {
  if (field == Field::kHalf) return 2;
  if (field == Field::kQuarter) return 4;
  if (field == Field::kMonth) return 13;
  return field == Field::kWeek ? 54 : 366;
}

// Looks for the columns that go with one year, or with none.
class PartFinder {
 public:
  PartFinder(TimeCandidates candidates, const TimeCandidate* year)
      : candidates_(candidates), year_(year) {
    if (year != nullptr) Add(*year, Field::kYear);
  }

  std::optional<TimeSource> Find() && {
    const std::size_t before = source_.columns.size();
    if (!AddNamed()) AddUnnamed();
    if (source_.columns.size() == before) return std::nullopt;
    return std::move(source_);
  }

 private:
  void Add(const TimeCandidate& candidate, Field field) {
    source_.columns.push_back(candidate.place);
    source_.fields.push_back(field);
  }

  bool MayBePart(const TimeCandidate& c, Field field) const {
    const int least = field == Field::kWeek || c.name.weekday ? 0 : 1;
    const int most = c.name.weekday ? 7 : MostOf(field);
    const bool fits = Holds(c, [&](std::string_view cell) {
      const std::optional<int> number = WholeNumber(cell);
      return number ? *number >= least && *number <= most
                    : field < Field::kDayOfYear && ParseNamedPart(cell);
    });
    // Months in words that are unknown are taken too, so that reading them fails aloud.
    const bool unknown = !c.column->values() && !c.column->sample.empty() && c.name.plain();
    return fits || (unknown && year_ != nullptr && field == Field::kMonth);
  }

  const TimeCandidate* Named(Field field, bool weekday = false) const {
    const TimeCandidate* best = nullptr;
    for (const TimeCandidate& c : candidates_) {
      const bool belongs = c.name.qualifier.empty() ||
                           (year_ != nullptr && c.name.qualifier == year_->name.qualifier);
      if (c.name.field != field || c.name.weekday != weekday || !belongs) continue;
      if (!MayBePart(c, field)) continue;
      const bool fiscal = year_ != nullptr && year_->name.fiscal;
      if (best == nullptr || (best->name.fiscal != fiscal && c.name.fiscal == fiscal)) best = &c;
    }
    return best;
  }

  bool AddNamed() {
    const TimeCandidate* month = Named(Field::kMonth);
    const TimeCandidate* week = Named(Field::kWeek);
    const TimeCandidate* day = Named(Field::kDay);
    const TimeCandidate* ordinal = Named(Field::kDayOfYear);
    if (month != nullptr && day != nullptr && HoldsNumbers(*day, 1, 31)) {
      Add(*month, Field::kMonth);
      Add(*day, Field::kDay);
    } else if (ordinal != nullptr ||
               (day != nullptr && (week == nullptr || !HoldsNumbers(*day, 0, 7)))) {
      Add(ordinal != nullptr ? *ordinal : *day, Field::kDayOfYear);
    } else if (week != nullptr) {
      if (month != nullptr) Add(*month, Field::kMonth);
      Add(*week, Field::kWeek);
      if (day == nullptr) day = Named(Field::kDay, /*weekday=*/true);
      if (day != nullptr) Add(*day, Field::kDay);
    } else {
      return AddLongPart();
    }
    return true;
  }

  bool AddLongPart() {
    return std::ranges::any_of(
        std::array{Field::kMonth, Field::kPeriod, Field::kQuarter, Field::kHalf}, [&](Field field) {
          const TimeCandidate* part = Named(field);
          if (part != nullptr) Add(*part, field);
          return part != nullptr;
        });
  }

  // With no name to go by, the parts are next to the year.
  void AddUnnamed() {
    if (year_ == nullptr) return;
    const std::size_t at = year_ - candidates_.data();
    for (const std::size_t next : {at + 1, at - 1}) {
      if (next >= candidates_.size()) continue;
      const TimeCandidate& part = candidates_[next];
      if (!HoldsNames(part) && !(IsUnnamed(part) && Counts(part, 1, 53))) continue;
      const std::size_t after = next + (next - at);
      const bool days =
          after < candidates_.size() && IsUnnamed(candidates_[after]) &&
          Counts(candidates_[after], 1, 31) && Contains(candidates_[after].column->sample, "28") &&
          std::ranges::adjacent_find(part.column->sample) != part.column->sample.end();
      Add(part, days ? Field::kMonth : Field::kPeriod);
      if (days) Add(candidates_[after], Field::kDay);
      return;
    }
  }

  TimeCandidates candidates_;
  const TimeCandidate* year_;
  TimeSource source_{.kind = TimeSource::Kind::kParts};
};

bool MayBeYear(const TimeCandidate& c) {
  if (c.name.field == Field::kYear)
    return !c.name.incidental &&
           Holds(c, [](std::string_view cell) { return ParseYearStamp(cell).has_value(); });
  if (!HoldsNumbers(c, 1700, 2199)) return false;
  const std::vector<std::string>& sample = c.column->sample;
  return Counts(c, 1700, 2199) || (IsUnnamed(c) && sample.front() == sample.back());
}

// Each different cell is parsed once.
Stamps ParseEach(const Cells& cells, const auto& parse) {
  std::unordered_map<std::string_view, std::optional<Stamp>> known;
  Stamps stamps(cells.size());
  for (Index row = 0; row < cells.size(); ++row) {
    const auto [entry, is_new] = known.try_emplace(cells[row]);
    if (is_new) entry->second = parse(cells[row]);
    stamps[row] = entry->second;
  }
  return stamps;
}

// Reports write each year once, beside its first row.
Stamps ReadYears(const Cells& cells, Edition edition) {
  Stamps years = ParseEach(cells, ParseYearStamp);
  for (Index row = 1; edition != Edition::kFirst && row < cells.size(); ++row) {
    if (cells[row].empty()) years[row] = years[row - 1];
  }
  return years;
}

// Reads parts of `kAnyYear`. Unless the column is named for its unit, a number leaves that open.
Stamps ReadPart(const Cells& cells, Field field, const TimeName& name, Edition edition) {
  const bool doubtful = field == Field::kPeriod && name.field != Field::kPeriod;
  return ParseEach(cells, [&](std::string_view cell) -> std::optional<Stamp> {
    const std::optional<int> number = WholeNumber(cell);
    if (!number) return ParseNamedPart(cell, edition);
    return doubtful ? Stamp::Of(kAnyYear, Field::kMonth, *number, Doubt::kShortUnit)
                    : Stamp::Of(kAnyYear, field, *number);
  });
}

bool HasNumberAbove(const Stamps& stamps, int most) {
  return std::ranges::any_of(stamps, [&](const auto& s) { return s && s->fields[1] > most; });
}

// Calls `add` with each row's stamp and its part. A row whose part is missing loses its stamp.
void AddParts(const Stamps& parts, Stamps& stamps, const auto& add) {
  for (std::size_t row = 0; row < stamps.size(); ++row) {
    std::optional<Stamp>& stamp = stamps[row];
    const std::optional<Stamp>& part = parts[row];
    if (!part) stamp.reset();
    if (part && stamp) add(*part, *stamp);
  }
}

// Puts the numbers of `days` in the stamps of their months or weeks.
void AddDays(const Stamps& days, Stamps& stamps) {
  const auto is_zero = [](const std::optional<Stamp>& day) { return day && day->fields[1] == 0; };
  const bool from_zero = std::ranges::any_of(days, is_zero) && !HasNumberAbove(days, 6);
  AddParts(days, stamps, [&](const Stamp& day, Stamp& stamp) {
    stamp.fields[2] = static_cast<std::int16_t>(day.fields[1] + (from_zero ? 1 : 0));
    if (stamp.unit == Field::kMonth) stamp.unit = Field::kDay;
  });
}

void AddYear(const Stamp& year, Stamp& stamp) {
  stamp.fields[0] = year.fields[0];
  stamp.fiscal = stamp.fiscal || year.fiscal;
  stamp.two_years = year.two_years;
}

// Whether the column numbers years 1, 2, 3 from the start of a plan or a study.
bool CountsYears(const Cells& years) {
  bool first = false;
  for (Index row = 0; row < years.size(); ++row) {
    if (WholeNumber(years[row]) > 60) return false;
    first = first || years[row] == "1" || years[row] == "0";
  }
  return first;
}

}  // namespace

std::optional<TimeSource> FindTimeParts(TimeCandidates candidates, bool needs_year) {
  std::vector<const TimeCandidate*> years;
  for (const TimeCandidate& candidate : candidates) {
    if (MayBeYear(candidate)) years.push_back(&candidate);
  }
  std::ranges::stable_sort(years, {}, [](const TimeCandidate* year) {
    return std::tuple(year->name.field != Field::kYear, !year->name.qualifier.empty(),
                      year->name.fiscal);
  });
  if (!needs_year) years.push_back(nullptr);
  for (const TimeCandidate* year : years) {
    if (std::optional<TimeSource> source = PartFinder(candidates, year).Find()) return source;
  }
  return std::nullopt;
}

void ReadTimeParts(std::span<const TimeField> fields, std::span<const Cells* const> cells,
                   std::span<const TimeName> names, Edition edition, StampColumn& column) {
  const auto read = [&](std::size_t at) {
    return ReadPart(*cells[at], fields[at], names[at], edition);
  };
  const bool has_year = fields[0] == Field::kYear;
  std::size_t at = has_year ? 1 : 0;
  column.stamps = read(at);
  column.yearless = !has_year || CountsYears(*cells[0]);
  if (at + 1 < fields.size() && fields[at + 1] == Field::kWeek) {
    Stamps weeks = read(at + 1);
    // Weeks that are counted within their month have no dates.
    if (HasNumberAbove(column.stamps, 2) && !HasNumberAbove(weeks, 6)) {
      AddDays(weeks, column.stamps);
      column.yearless = true;
    } else {
      column.stamps = std::move(weeks);
    }
    ++at;
  }
  if (at + 1 < fields.size()) AddDays(read(at + 1), column.stamps);
  if (has_year) AddParts(ReadYears(*cells[0], edition), column.stamps, AddYear);
  column.in_parts = true;
  column.own_numbers = names[at].fiscal;
  column.name = names[at];
  column.name.fiscal = names[0].fiscal || names[at].fiscal;
  column.name.from_sunday = names[0].from_sunday || names[at].from_sunday;
}

}  // namespace trawl::ingest
