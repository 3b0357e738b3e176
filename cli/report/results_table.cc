#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "cli/report/results_writer.h"
#include "cli/report/text_table.h"
#include "cli/report/verdict.h"
#include "cli/report/words.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace trawl::cli {
namespace {

constexpr Index kMostRows = 200;
constexpr std::size_t kMostReasons = 5;

class TableWriter : public ResultsWriter {
 public:
  TableWriter(const v1::Sweep& sweep, std::ostream& out)
      : sweep_(sweep), out_(out), metrics_(ShownMetrics(sweep)), table_(Columns()) {}

  void Add(const v1::Trial& trial) override {
    if (trial.state() == v1::TRIAL_STATE_COMPLETED) {
      AddCompleted(trial);
    } else if (trial.state() == v1::TRIAL_STATE_DIVERGED ||
               trial.state() == v1::TRIAL_STATE_FAILED) {
      AddReason(Concat(Name(trial.state()), trial.error().empty() ? "" : ": ", trial.error()));
    }
  }

  void Finish() override {
    out_ << "Sweep " << DescribeSweep(sweep_) << ", " << Name(sweep_.state()) << ": "
         << FormatCount(AllTrials(sweep_.trials()), "trial") << " in "
         << FormatCount(sweep_.runs(), "run") << "; " << DescribeCounts(sweep_.trials()) << ".\n\n";
    if (runs_shown_.empty()) {
      out_ << (HasEnded(sweep_) ? "No trial completed.\n" : "No trial has completed yet.\n");
    } else {
      if (!sweep_.baseline().empty()) AddBaselineRow();
      table_.Print(out_);
      if (cut_short_) {
        out_ << "These are the best " << kMostRows << " runs; --format csv has every trial.\n";
      }
      out_ << '\n';
      PrintVerdict();
    }
    // If nothing completed, the reason is among those below.
    if (!sweep_.stop_reason().empty()) {
      const std::string stop = DescribeStop(sweep_);
      out_ << (runs_shown_.empty() && !reasons_.empty()
                   ? stop.substr(0, stop.find(": ", stop.find(": ") + 1))
                   : stop)
           << ".\n";
    }
    for (const auto& [reason, count] : reasons_) {
      out_ << FormatCount(count, "trial") << ' ' << PrintableLines(reason, "    ");
    }
    if (other_reasons_ > 0) {
      out_ << FormatCount(other_reasons_, "more trial")
           << " diverged or failed; --format csv has every reason.\n";
    }
  }

 private:
  std::vector<TextTable::Column> Columns() const {
    std::vector<TextTable::Column> columns{{.title = "rank", .align = TextTable::Align::kRight}};
    const auto add = [&](const std::string& title) {
      columns.push_back({.title = title, .align = TextTable::Align::kRight});
    };
    std::ranges::for_each(sweep_.varying_parameters(), add);
    std::ranges::for_each(metrics_, add);
    add("time");
    columns.push_back({.title = "trial"});
    return columns;
  }

  void AddCompleted(const v1::Trial& trial) {
    details_.Add(trial);
    if (runs_shown_.contains(trial.run())) return;
    if (std::ssize(runs_shown_) == kMostRows) {
      cut_short_ = true;
      return;
    }
    runs_shown_.insert(trial.run());
    std::vector<std::string> cells{std::to_string(runs_shown_.size())};
    for (const std::string& name : sweep_.varying_parameters()) {
      cells.push_back(FormatParameter(trial, name));
    }
    for (const std::string& name : metrics_) {
      cells.push_back(name == metrics_.front() ? FormatScore(trial, name)
                                               : FormatMetric(FindMetric(trial.metrics(), name)));
    }
    cells.insert(cells.end(), {FormatDuration(Seconds(trial.seconds())), trial.id()});
    table_.Add(std::move(cells));
  }

  void AddBaselineRow() {
    std::vector<std::string> cells(1 + sweep_.varying_parameters().size());
    for (const std::string& name : metrics_)
      cells.push_back(FormatMetric(FindMetric(sweep_.baseline(), name)));
    cells.insert(cells.end(), {"", "baseline"});
    table_.Add(std::move(cells));
  }

  void AddReason(const std::string& reason) {
    if (reasons_.size() < kMostReasons || reasons_.contains(reason)) {
      ++reasons_[reason];
    } else {
      ++other_reasons_;
    }
  }

  void PrintVerdict() const {
    if (sweep_.engine() == v1::ENGINE_PROGRAM && !sweep_.metric().name().empty())
      out_ << "The goal is to " << Printable(DescribeGoal(sweep_)) << ".\n";
    out_ << (HasEnded(sweep_) ? "Best: " : "Best so far: ") << DescribeBest(sweep_) << ".\n";
    if (sweep_.baseline().empty()) return;
    out_ << "It " << DescribeVerdict(sweep_, sweep_.best()) << '\n';
    for (const std::string& sentence : details_.Describe(sweep_, sweep_.best()))
      out_ << sentence << '\n';
  }

  v1::Sweep sweep_;
  std::ostream& out_;
  std::vector<std::string> metrics_;
  VerdictDetails details_;
  TextTable table_;
  std::set<Index> runs_shown_;
  bool cut_short_ = false;

  std::map<std::string, Index> reasons_;
  Index other_reasons_ = 0;
};

}  // namespace

std::unique_ptr<ResultsWriter> MakeTableWriter(const v1::Sweep& sweep, std::ostream& out) {
  return std::make_unique<TableWriter>(sweep, out);
}

}  // namespace trawl::cli
