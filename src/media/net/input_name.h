// What an input's name says: its kind, and how to show it without its secrets.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace fovea {

enum class InputKind { kLocal, kCamera, kUrl };

// A name is a URL if it starts with "scheme://" and no file has that name.
InputKind KindOf(const std::string& input);

// Keeps the secrets of the URLs on a command line out of messages. A URL that stands where a file or a number belongs
// is quoted by code that does not know it for one.
class SecretFilter {
 public:
  explicit SecretFilter(std::span<char* const> arguments);

  // Each of those URLs becomes its DisplayName().
  std::string Hide(std::string_view message) const;

 private:
  std::map<std::string, std::string> shown_names_;
};

}  // namespace fovea
