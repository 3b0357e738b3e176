#pragma once

#include <filesystem>
#include <string>

#include "client/session/session.h"
#include "ingest/specs/sweep_input.h"

// Plans, runs and extends the sweep that a user's files describe. If a stored sweep has the very
// same files, read by an earlier edition's rules, `input` is read from `spec_file` again by those.
// A program goes on with a stored sweep's files, unless one that decides its results has changed.
namespace trawl::client {

// Estimates the work on the destination's workers, or else on `worker`. It stores nothing.
v1::PlanSweepResponse Plan(const Destination& destination, const LocalWorker& worker,
                           const ingest::SweepInput& input, Listener& listener);

// Trains a new sweep, or continues an unfinished one, and returns it as it ended.
v1::Sweep Run(Session& session, const std::filesystem::path& spec_file, ingest::SweepInput& input);

// Adds the new trials to a stored sweep. A local session also trains them before it returns.
v1::Sweep Extend(Session& session, const std::string& sweep, const std::filesystem::path& spec_file,
                 ingest::SweepInput& input);

}  // namespace trawl::client
