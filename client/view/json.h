#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <ostream>

#include "client/inspection/inspection.h"
#include "client/view/sweep_plan.h"
#include "trawl/v1/client.pb.h"

// The JSON that every front end shows. docs/cli.md describes it, and its keys are released.
namespace trawl::client {

struct Importance;

nlohmann::ordered_json ImportanceJson(const Importance& importance);
nlohmann::ordered_json TrialJson(const v1::Trial& trial);
// Leaves out what changes from moment to moment, such as the throughput.
nlohmann::ordered_json SweepJson(const v1::Sweep& sweep);

// Writes a sweep's results as they arrive, in memory that does not grow with the trials. It is
// given the sweep when it is made, then the trials best first.
class ResultsWriter {
 public:
  virtual ~ResultsWriter() = default;

  virtual void Add(const v1::Trial& trial) = 0;
  virtual void Finish() = 0;
};

// The writer gives a SweepJson, and then a TrialJson on each line.
std::unique_ptr<ResultsWriter> MakeJsonWriter(const v1::Sweep& sweep, std::ostream& out);

// Each overload writes one document in ASCII, so that no control character reaches a terminal.
void WriteJson(const TableInspection& inspection, std::ostream& out);
void WriteJson(const CorpusInspection& inspection, std::ostream& out);
void WriteJson(const Importance& importance, std::ostream& out);
void WriteJson(const v1::Sweep& sweep, std::ostream& out);
void WriteJson(const v1::ListSweepsResponse& list, std::ostream& out);
void WriteJson(const v1::ListWorkersResponse& list, std::ostream& out);
void WriteJson(const SweepPlan& sweep_plan, std::ostream& out);

}  // namespace trawl::client
