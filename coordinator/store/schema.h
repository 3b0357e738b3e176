#pragma once

#include "common/base/integers.h"
#include "coordinator/store/blobs.h"
#include "coordinator/store/database.h"

namespace trawl::coordinator {

// The version that this program writes. A database holds its own in `user_version`.
Index SchemaVersion();

// Brings a new or older database up to that version, in one transaction. Throws Failure for a newer
// one, and leaves it as it was.
void Migrate(Database& database, Blobs& blobs);

}  // namespace trawl::coordinator
