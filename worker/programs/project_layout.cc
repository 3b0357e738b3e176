#include "worker/programs/project_layout.h"

#include "common/os/bundle.h"
#include "common/os/files.h"

namespace trawl::worker {

void LayOutProject(std::string_view bundle, const std::filesystem::path& /*origin*/,
                   const std::filesystem::path& folder) {
  CreateFolder(folder);
  UnpackFiles(bundle, folder);
}

}  // namespace trawl::worker
