#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "cli/terminal/csv.h"
#include "cli/terminal/results.h"
#include "client/view/words.h"
#include "common/base/text.h"
#include "common/spec/values.h"

namespace trawl::cli {
namespace {

std::string ParameterCell(const v1::Trial& trial, const std::string& name) {
  const auto found = trial.parameters().find(name);
  if (found == trial.parameters().end()) return "";
  const v1::Value& value = found->second;
  return value.has_text() || value.has_list() || value.has_json() ? TextCell(FormatValue(value))
                                                                  : FormatValue(value);
}

class CsvWriter : public client::ResultsWriter {
 public:
  CsvWriter(const std::set<std::string>& metrics, const v1::Sweep& sweep, std::ostream& out)
      : out_(out),
        parameters_(sweep.varying_parameters().begin(), sweep.varying_parameters().end()),
        metrics_(client::AllMetrics(sweep)),
        repeated_(sweep.repeats() > 1) {
    for (const std::string& name : metrics) {
      if (std::ranges::count(metrics_, name) == 0) metrics_.push_back(name);
    }
  }

  void Add(const v1::Trial& trial) override {
    if (!started_) Start(trial);
    out_ << TextCell(trial.id()) << ',' << trial.run() << ',' << client::Name(trial.state());
    for (const std::string& name : parameters_) out_ << ',' << ParameterCell(trial, name);
    AddCells(trial.metrics());
    out_ << ',' << (trial.engine() == v1::ENGINE_UNSPECIFIED ? "" : client::Name(trial.engine()))
         << ',' << TextCell(trial.worker()) << ',' << FormatNumber(trial.seconds()) << ','
         << TextCell(trial.error());
    if (repeated_) AddCells(trial.spread());
    out_ << '\n';
  }

  void Finish() override {
    if (!started_) Start(v1::Trial());
  }

 private:
  void AddCells(const client::MetricMap& values) {
    for (const std::string& name : metrics_)
      out_ << ',' << NumberCell(client::FindMetric(values, name));
  }

  // Every trial has the parameters that do not vary, so the first gives them.
  void Start(const v1::Trial& first) {
    started_ = true;
    const Index varying = std::ssize(parameters_);
    for (const auto& [name, value] : first.parameters()) {
      if (std::ranges::count(parameters_, name) == 0) parameters_.push_back(name);
    }
    std::sort(parameters_.begin() + varying, parameters_.end());

    // A program may give a parameter or a metric any name, but no two columns may share one.
    std::set<std::string> taken{"id", "run", "state", "engine", "worker", "seconds", "error"};
    const auto add_title = [&](const std::string& name, const char* prefix) {
      out_ << ',' << UniqueTitle(name, prefix, taken);
    };
    out_ << "id,run,state";
    for (const std::string& name : parameters_) add_title(name, "parameter.");
    for (const std::string& name : metrics_) add_title(name, "metric.");
    out_ << ",engine,worker,seconds,error";
    for (const std::string& name : metrics_) {
      if (repeated_) add_title(name + "_spread", "metric.");
    }
    out_ << '\n';
  }

  std::ostream& out_;
  std::vector<std::string> parameters_;
  std::vector<std::string> metrics_;
  bool repeated_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<client::ResultsWriter> MakeCsvWriter(const v1::Sweep& sweep, std::ostream& out,
                                                     const std::set<std::string>& metrics) {
  return std::make_unique<CsvWriter>(metrics, sweep, out);
}

}  // namespace trawl::cli
