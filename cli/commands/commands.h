#pragma once

#include <array>

#include "cli/command_line/command_line.h"

namespace trawl::cli {

// Each command is defined beside its options and its flags, in the file that is named here.
extern const Command kRun, kPlan, kSubmit, kExtend;                       // run.cc
extern const Command kInspect;                                            // inspect.cc
extern const Command kWatch, kStatus, kList, kWorkers;                    // status.cc
extern const Command kResults, kReport;                                   // results.cc
extern const Command kUi;                                                 // ui.cc
extern const Command kPredict;                                            // predict.cc
extern const Command kRefit, kBacktest, kExport;                          // models.cc
extern const Command kLogs, kFetch;                                       // programs.cc
extern const Command kPause, kResume, kCancel, kRetry, kDelete, kBackup;  // manage.cc

// The help lists the commands in this order.
inline constexpr std::array kCommands{
    &kRun,    &kPlan,   &kInspect, &kSubmit, &kExtend,   &kWatch,  &kStatus, &kResults,
    &kReport, &kUi,     &kPredict, &kRefit,  &kBacktest, &kExport, &kLogs,   &kFetch,
    &kPause,  &kResume, &kCancel,  &kRetry,  &kDelete,   &kBackup, &kList,   &kWorkers};

}  // namespace trawl::cli
