// What every database must pass is a TEST_P of StoreTest. A new database is a line in backends_test.cc.
#pragma once

#include <random>

#include "src/store/sqlite/state_folder.h"
#include "src/store/store.h"
#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {

using Code = absl::StatusCode;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

struct Backend {
  std::string name;
  // Calls with the same folder reach the same data, from any process.
  std::unique_ptr<store::Database> (*connect)(std::filesystem::path folder);
  int many;  // As many versions as it adds in about a second.
};

inline void PrintTo(const Backend& backend, std::ostream* out) { *out << backend.name; }

class StoreTest : public testing::TestWithParam<Backend> {
 protected:
  std::unique_ptr<store::Database> Connect() const { return GetParam().connect(scratch_ / "state"); }
  Store Reopen(StoreOptions options = {}) const { return Store(Connect(), std::move(options)); }

 private:
  ScratchFolder scratch_;
};

inline NewVersion Addition(const std::string& name, std::string_view payload = "bytes") {
  return {.name = name, .card = {.kind = "toy"}, .payload = payload};
}

inline ModelReference Reference(std::string_view text) { return ModelReference::Parse(text).value(); }

// Or the error, so that a comparison shows it.
inline std::string PayloadOf(const Store& store, std::string_view reference) {
  const absl::StatusOr<LoadedVersion> loaded = store.Load(Reference(reference));
  return loaded.ok() ? loaded->payload : loaded.status().ToString();
}

inline std::vector<int64_t> NumbersOf(const Store& store, std::string_view name, int64_t after = 0,
                                      int limit = 100000) {
  std::vector<int64_t> numbers;
  const std::vector<Version> versions = store.ListVersions(name, after, limit).value();
  for (const Version& version : versions) numbers.push_back(version.id.number);
  return numbers;
}

inline std::string RandomBytes(size_t count, int64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<uint64_t> words(count / 8 + 1);
  for (uint64_t& word : words) word = random();
  return {reinterpret_cast<const char*>(words.data()), count};
}

}  // namespace fovea
