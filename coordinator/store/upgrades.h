#pragma once

#include "coordinator/store/blobs.h"
#include "coordinator/store/database.h"

// The steps of migrations that SQL cannot take. Each runs in the migration's transaction, on tables
// of the newest version.
namespace trawl::coordinator {

// Before version 4, a forecast's only baseline was the last value. A data set that cannot be read
// keeps that one.
void RescoreBaselines(Database& database, Blobs& blobs);

// Before version 4, only its name told which trial a refit came from.
void LinkRefits(Database& database);

}  // namespace trawl::coordinator
