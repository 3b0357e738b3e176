#include "common/os/state_directory.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace trawl {

StateDirectory::StateDirectory(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  try {
    // Whoever can reach the socket can submit and cancel sweeps.
    if (fs::create_directories(path)) fs::permissions(path, fs::perms::owner_all);
    path_ = fs::canonical(path);
    fs::create_directory(blobs());
    fs::create_directory(logs());
  } catch (const fs::filesystem_error& error) {
    throw BadInput("cannot keep state in '", path.native(), "': ", error.code().message(),
                   "; choose another folder with --state");
  }
  // A folder that already existed is the user's to share, but what Trawl keeps in it is not.
  const std::string db = database();
  for (const fs::path& own :
       std::initializer_list<fs::path>{blobs(), logs(), db, db + "-wal", db + "-shm"}) {
    std::error_code absent_or_read_only;
    fs::permissions(own, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                    absent_or_read_only);
  }
  folder_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder_) throw SystemFailure("cannot open ", path_.native());
}

std::string StateDirectory::ShortSocketPath() const {
  return Concat("/proc/self/fd/", folder_.get(), "/", kSocketName);
}

std::string StateDirectory::SocketAddress() const { return "unix:" + ShortSocketPath(); }

bool StateDirectory::IsListening() const {
  const Descriptor probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!probe) throw SystemFailure("cannot make a socket");
  sockaddr_un address{.sun_family = AF_UNIX};
  ShortSocketPath().copy(address.sun_path, sizeof address.sun_path - 1);
  // EAGAIN is a listener whose queue is full.
  return connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
         errno == EAGAIN;
}

}  // namespace trawl
