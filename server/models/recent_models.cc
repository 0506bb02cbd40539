#include "server/models/recent_models.h"

#include <algorithm>
#include <set>

namespace fovea {
namespace {

constexpr size_t kMaxRecentReferences = 256;

}  // namespace

absl::StatusOr<LoadedVersion> RecentModels::Load(const Store& store, const ModelReference& reference) {
  absl::StatusOr<LoadedVersion> loaded = store.Load(reference);
  const std::lock_guard lock(mutex_);
  if (loaded.ok()) {
    Keep(reference, *loaded);
  } else if (const auto entry = Find(reference); entry != entries_.end()) {
    if (absl::IsUnavailable(loaded.status())) return *entry->loaded;
    entries_.erase(entry);
  }
  return loaded;
}

void RecentModels::Refresh(const Store& store) {
  std::unique_lock lock(mutex_);
  const std::list<Entry> known = entries_;
  lock.unlock();
  std::map<std::string, absl::StatusOr<Model>> models;
  for (const Entry& old : known) {
    const std::string& name = old.reference.name;
    if (!models.contains(name)) models.emplace(name, store.GetModel(name));
    const absl::StatusOr<Model>& model = models.at(name);
    if (model.ok() && model->etag == old.etag) continue;
    absl::StatusOr<LoadedVersion> loaded = model.ok() ? store.Load(old.reference) : model.status();
    if (absl::IsUnavailable(loaded.status())) return;

    const std::lock_guard changing(mutex_);
    const auto entry = Find(old.reference);
    if (entry == entries_.end() || entry->loaded != old.loaded) continue;  // A call has brought something newer.
    if (!loaded.ok()) {
      entries_.erase(entry);
      continue;
    }
    entry->etag = model->etag;
    if (loaded->version != old.loaded->version) entry->loaded = std::make_shared<LoadedVersion>(*std::move(loaded));
    Trim();
  }
}

std::list<RecentModels::Entry>::iterator RecentModels::Find(const ModelReference& reference) {
  return std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.reference.name == reference.name && entry.reference.number == reference.number &&
           entry.reference.alias == reference.alias;
  });
}

void RecentModels::Keep(const ModelReference& reference, const LoadedVersion& loaded) {
  const auto same = std::ranges::find(entries_, loaded.version, [](const Entry& e) { return e.loaded->version; });
  const Shared shared = same != entries_.end() ? same->loaded : std::make_shared<LoadedVersion>(loaded);
  // By its number too, which is how a stream that resumes asks for it.
  for (const ModelReference& key : {ModelReference{reference.name, loaded.version.id.number}, reference}) {
    Entry entry{key, shared};
    if (const auto old = Find(key); old != entries_.end()) {
      if (old->loaded == shared) entry.etag = old->etag;
      entries_.erase(old);
    }
    entries_.push_front(std::move(entry));
  }
  Trim();
}

void RecentModels::Trim() {
  std::set<Shared> counted;
  int64_t bytes = 0;
  size_t kept = 0;
  for (const Entry& entry : entries_) {
    if (counted.insert(entry.loaded).second) bytes += std::ssize(entry.loaded->payload);
    if (bytes > max_bytes_ || kept == kMaxRecentReferences) break;
    ++kept;
  }
  entries_.resize(kept);
}

}  // namespace fovea
