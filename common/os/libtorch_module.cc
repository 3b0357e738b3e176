#include "common/os/libtorch_module.h"

#include "common/base/error.h"
#include "common/base/text.h"

namespace trawl {

std::filesystem::path LibtorchModulePath(const std::filesystem::path& worker) {
  return worker.parent_path().parent_path() / "lib/libtrawl_libtorch_plugin-" TRAWL_VERSION ".so";
}

std::string HowToAddLibtorch(const std::filesystem::path& worker) {
  const std::filesystem::path root = worker.parent_path().parent_path();
  if (exists(root / "CMakeCache.txt")) return "run 'make build' in Trawl's checkout";
  // The archive and the wheel both bundle their libraries, but only the archive has the manual.
  if (!exists(root / "libexec/trawl")) {
    return "install the add-on trawl_libtorch from the channel that 'make package' builds, with "
           "'conda install -c file://CHECKOUT/build/package/conda -c conda-forge trawl_libtorch'";
  }
  if (!exists(root / "share/doc/trawl/README.md")) {
    return "install the add-on trawl_libtorch from the wheel that 'make package' builds, with "
           "'pip install CHECKOUT/build/package/trawl_libtorch-" TRAWL_VERSION "-*.whl'";
  }
  return Concat("unpack the add-on trawl_libtorch-" TRAWL_VERSION "-linux-x86_64.tar.zst into ",
                Printable(root.native()),
                " with 'tar --strip-components 1', or use the image trawl-libtorch");
}

}  // namespace trawl
