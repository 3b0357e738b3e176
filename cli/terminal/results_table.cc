#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/terminal/results.h"
#include "cli/terminal/text_table.h"
#include "client/view/problems.h"
#include "client/view/ranking.h"
#include "client/view/verdict.h"
#include "client/view/words.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace trawl::cli {
namespace {

constexpr Index kMostRows = 200;

class TableWriter : public client::ResultsWriter {
 public:
  TableWriter(const v1::Sweep& sweep, std::ostream& out)
      : sweep_(sweep), out_(out), metrics_(client::ShownMetrics(sweep)), table_(Columns()) {}

  void Add(const v1::Trial& trial) override {
    if (trial.state() == v1::TRIAL_STATE_COMPLETED) AddCompleted(trial);
    problems_.Add(trial);
  }

  void Finish() override {
    out_ << "Sweep " << client::DescribeSweep(sweep_) << ", " << client::DescribeState(sweep_)
         << ".\n\n";
    if (ranking_.runs() == 0) {
      out_ << (client::HasEnded(sweep_) ? "No trial completed.\n"
                                        : "No trial has completed yet.\n");
    } else {
      if (!sweep_.baseline().empty()) AddBaselineRow();
      table_.Print(out_);
      if (cut_short_) {
        out_ << (client::IsTied(sweep_) ? "These are the first " : "These are the best ")
             << kMostRows << " runs; --format csv has every trial.\n";
      }
      out_ << '\n';
      PrintVerdict();
    }
    // If nothing completed, the reason is among those below.
    if (!sweep_.stop_reason().empty()) {
      const std::string stop = client::DescribeStop(sweep_);
      out_ << (ranking_.runs() == 0 && problems_.has_failures()
                   ? stop.substr(0, stop.find(": ", stop.find(": ") + 1))
                   : stop)
           << ".\n";
    }
    out_ << problems_.Describe(sweep_);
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
    if (cut_short_) return;
    const std::optional<std::string> rank = ranking_.Add(trial);
    cut_short_ = ranking_.runs() > kMostRows;
    if (!rank || cut_short_) return;
    std::vector<std::string> cells{*rank};
    for (const std::string& name : sweep_.varying_parameters()) {
      cells.push_back(client::FormatParameter(trial, name));
    }
    for (const std::string& name : metrics_) {
      cells.push_back(name == metrics_.front()
                          ? client::FormatScore(trial, name)
                          : client::FormatMetric(client::FindMetric(trial.metrics(), name)));
    }
    cells.insert(cells.end(), {FormatDuration(Seconds(trial.seconds())), trial.id()});
    table_.Add(std::move(cells));
  }

  void AddBaselineRow() {
    std::vector<std::string> cells(1 + sweep_.varying_parameters().size());
    for (const std::string& name : metrics_)
      cells.push_back(client::FormatMetric(client::FindMetric(sweep_.baseline(), name)));
    cells.insert(cells.end(), {"", "baseline"});
    table_.Add(std::move(cells));
  }

  void PrintVerdict() const {
    if (client::IsProgram(sweep_) && !sweep_.metric().name().empty())
      out_ << "The goal is to " << Printable(client::DescribeGoal(sweep_)) << ".\n";
    if (client::IsTied(sweep_)) {
      out_ << "There is no winner: " << client::DescribeTie(sweep_) << ".\n";
    } else {
      out_ << (client::HasEnded(sweep_) ? "Best: " : "Best so far: ")
           << client::DescribeBest(sweep_) << ".\n";
    }
    if (sweep_.baseline().empty()) return;
    out_ << (client::IsTied(sweep_) ? "The first " : "It ")
         << client::DescribeVerdict(sweep_, sweep_.best()) << '\n';
    for (const std::string& sentence : details_.Describe(sweep_, sweep_.best()))
      out_ << sentence << '\n';
  }

  v1::Sweep sweep_;
  std::ostream& out_;
  std::vector<std::string> metrics_;
  client::VerdictDetails details_;
  TextTable table_;
  client::Ranking ranking_{sweep_};
  bool cut_short_ = false;
  client::Problems problems_;
};

}  // namespace

std::unique_ptr<client::ResultsWriter> MakeTableWriter(const v1::Sweep& sweep, std::ostream& out) {
  return std::make_unique<TableWriter>(sweep, out);
}

}  // namespace trawl::cli
