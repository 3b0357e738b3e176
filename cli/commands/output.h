#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cli/terminal/events.h"
#include "cli/terminal/summaries.h"
#include "client/session/session.h"

// How commands tell the user what they do.
namespace trawl::cli {

using client::Session;

void Say(const auto&... parts) { Terminal().OnMessage(Concat(parts...)); }
void SayNotes(const std::vector<std::string>& notes);

// Opens a session that tells the Terminal what it does.
inline Session Open(const client::Destination& destination, const client::LocalWorker& worker = {},
                    Session::Access access = Session::Access::kRead) {
  return {destination, worker, access, Terminal()};
}

// Writes the file that -o names, whole or not at all, and says so. "-" is standard output.
void WriteOutput(const std::filesystem::path& path, std::string_view bytes);

// Prints the results of a sweep that has ended, and then trains its final forecast if it has one.
int Finish(Session& session, const v1::Spec& spec, const v1::Sweep& sweep, Format format);

// A sweep that has ended is a failure unless a trial completed.
int ExitStatusOf(const v1::Sweep& sweep);

}  // namespace trawl::cli
