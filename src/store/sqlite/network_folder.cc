#include <mntent.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>

#include <linux/magic.h>

#include "src/store/sqlite/sqlite_file.h"

namespace fovea::store {
namespace {

// 9p and virtiofs are left out: they show a virtual machine its own host's disk.
const std::map<uint32_t, std::string>& NetworkFileSystems() {
  static const std::map<uint32_t, std::string> names = {
      {NFS_SUPER_MAGIC, "NFS"},     {SMB_SUPER_MAGIC, "SMB"}, {CIFS_SUPER_MAGIC, "SMB"},    {SMB2_SUPER_MAGIC, "SMB"},
      {AFS_SUPER_MAGIC, "AFS"},     {AFS_FS_MAGIC, "AFS"},    {CEPH_SUPER_MAGIC, "CephFS"}, {CODA_SUPER_MAGIC, "Coda"},
      {OCFS2_SUPER_MAGIC, "OCFS2"}, {0x01161970, "GFS2"},     {0x0BD00BD0, "Lustre"},       {0x47504653, "GPFS"},
      {0x19830326, "BeeGFS"},       {0xAAD7AAEA, "PanFS"}};
  return names;
}

// All of FUSE has one number, so only the table of mounts tells a remote one from an encrypted or overlaid disk.
std::optional<std::string> RemoteFuseOf(const std::filesystem::path& path) {
  static const std::set<std::string> remote = {"sshfs",   "glusterfs", "ceph-fuse", "rclone",     "s3fs",     "gcsfuse",
                                               "juicefs", "goofys",    "mfs",       "gvfsd-fuse", "curlftpfs"};
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"), endmntent);
  std::error_code ignored;
  const std::string inside = std::filesystem::canonical(path, ignored).string() + "/";
  std::string type;
  size_t deepest = 0;
  mntent mount{};
  std::array<char, 8192> texts{};
  while (mounts != nullptr && getmntent_r(mounts.get(), &mount, texts.data(), texts.size()) != nullptr) {
    const std::string point = std::filesystem::path(mount.mnt_dir) / "";
    if (!inside.starts_with(point) || point.size() < deepest) continue;
    deepest = point.size();
    type = mount.mnt_type;
  }
  type = type.substr(type.find('.') + 1);
  return remote.contains(type) ? std::optional(type) : std::nullopt;
}

}  // namespace

std::optional<std::string> NetworkFileSystemOf(const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::path existing = std::filesystem::absolute(path, ignored);
  struct statfs system{};
  while (statfs(existing.c_str(), &system) != 0) {
    if (!existing.has_relative_path()) return std::nullopt;
    existing = existing.parent_path();
  }
  const auto type = static_cast<uint32_t>(system.f_type);
  if (type == FUSE_SUPER_MAGIC) return RemoteFuseOf(existing);
  const auto found = NetworkFileSystems().find(type);
  return found == NetworkFileSystems().end() ? std::nullopt : std::optional(found->second);
}

}  // namespace fovea::store
