#include "src/base/secret_file.h"

#include <array>
#include <cstdio>
#include <memory>
#include <system_error>

#include "fovea/base/limits.h"
#include "fovea/base/status.h"

namespace fovea {

absl::StatusOr<std::string> ReadSecretFile(const std::string& path, std::string_view option) {
  constexpr int64_t kMaxBytes = 4 * kMebibyte;
  std::string content;
  if (path.empty()) return content;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  std::array<char, 4096> block{};
  while (file != nullptr && std::ssize(content) <= kMaxBytes) {
    const size_t size = std::fread(block.data(), 1, block.size(), file.get());
    if (size == 0) break;
    content.append(block.data(), size);
  }
  if (file == nullptr || std::ferror(file.get()) != 0) {
    return InvalidArgument("cannot read the file that {} names: {}", option, std::generic_category().message(errno));
  }
  if (std::ssize(content) > kMaxBytes) {
    return InvalidArgument("the file that {} names has more than {} bytes; is it the right one?", option, kMaxBytes);
  }
  return content;
}

}  // namespace fovea
