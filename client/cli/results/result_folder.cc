#include "client/cli/results/result_folder.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "client/cli/input/folder_listing.h"
#include "fovea/base/status.h"
#include "src/base/pending_file.h"

namespace fovea {
namespace {

// Also a link that leads nowhere.
bool IsNameTaken(const std::filesystem::path& path) {
  std::error_code ignored;
  return exists(symlink_status(path, ignored));
}

}  // namespace

bool IsNumberedFrom(const std::string& wanted, const std::string& stem) {
  return stem == wanted ||
         (stem.starts_with(wanted + "-") && stem.find_first_not_of("0123456789", wanted.size() + 1) == stem.npos);
}

ResultKind KindOfResult(const Source& source, bool live, bool read_to_end) {
  if (live || source.identity.empty()) return ResultKind::kRecording;
  return read_to_end ? ResultKind::kWhole : ResultKind::kPartial;
}

ResultFolder::ResultFolder(OutputLayout layout, Console& console)
    : layout_(std::move(layout)),
      resolved_folder_(ResolvedPath(layout_.folder / ".")),
      console_(console),
      index_(layout_.folder) {}

absl::StatusOr<std::unique_ptr<ResultFolder>> ResultFolder::Open(OutputLayout layout,
                                                                 const std::vector<Source>& sources, Console& console) {
  const bool named = !layout.file_name.empty();
  const std::filesystem::path file = layout.folder / layout.file_name;
  if (named && sources.size() != 1) {
    return InvalidArgument("{} can hold the result of one input, not of {}; name a folder", file.string(),
                           sources.size());
  }
  if (named) FOVEA_RETURN_IF_ERROR(CheckSparesInput(file, sources.front().location));
  FOVEA_RETURN_IF_ERROR(MakeFolder(layout.folder / "."));
  std::unique_ptr<ResultFolder> folder(new ResultFolder(std::move(layout), console));
  for (const Source& source : sources) folder->source_files_.insert(source.identity);
  if (named && !folder->MayTake(file.stem(), sources.front(), ResultKind::kWhole, /*grows=*/false)) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "{} exists, and is not an earlier result of this input in this shape; remove it or use another name",
                 (IsNameTaken(file) ? file : UnfinishedPath(file)).string());
  }
  folder->AssignStems(sources);
  return folder;
}

// In order of priority: the stem of a source's earlier results, its own stem, and a numbered one.
void ResultFolder::AssignStems(const std::vector<Source>& sources) {
  const auto try_stem = [&](const Source& source, const std::string& stem) {
    if (assigned_stems_.contains(&source) || !source.error.ok()) return;
    if (!MayTake(stem, source, ResultKind::kWhole, source.IsStream())) return;
    if (stems_in_use_.insert(absl::AsciiStrToLower(stem)).second) assigned_stems_[&source] = stem;
  };
  for (const Source& source : sources) {
    for (const std::string& stem : index_.StemsOf(ShortHash(source.identity))) {
      if (IsNumberedFrom(WantedStem(source), stem) && HasWholeResult(stem)) try_stem(source, stem);
    }
  }
  for (const Source& source : sources) try_stem(source, WantedStem(source));
  for (const Source& source : sources) {
    while (source.error.ok() && !assigned_stems_.contains(&source)) try_stem(source, NextStem(source));
  }
}

std::string ResultFolder::WantedStem(const Source& source) const {
  return layout_.file_name.empty() ? source.stem : layout_.file_name.stem().string();
}

// A numbered stem that no source of this command uses.
std::string ResultFolder::NextStem(const Source& source) {
  const std::string wanted = WantedStem(source);
  int& number = last_numbers_.try_emplace(absl::AsciiStrToLower(wanted), 1).first->second;
  for (;;) {
    std::string stem = fmt::format("{}-{}", wanted, ++number);
    if (!stems_in_use_.contains(absl::AsciiStrToLower(stem))) return stem;
  }
}

std::string ResultFolder::Ending(const std::string& suffix) const {
  return layout_.file_name.empty() ? suffix : layout_.file_name.extension().string();
}

std::string ResultFolder::ShapeHash(const std::string& suffix) const {
  const auto own = layout_.shapes_by_suffix.find(suffix);
  return ShortHash((own == layout_.shapes_by_suffix.end() ? layout_.shape : own->second) +
                   (layout_.file_name.empty() ? "" : layout_.suffixes.front()));
}

bool ResultFolder::MayTake(const std::string& stem, const Source& source, ResultKind kind, bool grows) const {
  const std::vector<ResultRecord> records = index_.RecordsOf(stem);
  const std::string source_hash = ShortHash(source.identity);
  const auto is_of_another = [&](const ResultRecord& record) { return record.source_hash != source_hash; };
  if (layout_.file_name.empty() && std::ranges::any_of(records, is_of_another)) return false;

  const auto may_replace = [&](const std::string& name, const std::string& suffix) {
    if (kind == ResultKind::kRecording || source_files_.contains(resolved_folder_ / name)) return false;
    return std::ranges::any_of(records, [&](const ResultRecord& record) {
      return record.stem + record.suffix == name && !is_of_another(record) && record.shape_hash == ShapeHash(suffix) &&
             record.kind != ResultKind::kRecording;
    });
  };
  return std::ranges::all_of(layout_.suffixes, [&](const std::string& suffix) {
    const std::string name = stem + Ending(suffix), unfinished = UnfinishedPath(name);
    return (!IsNameTaken(layout_.folder / name) || may_replace(name, suffix)) &&
           (!IsNameTaken(layout_.folder / unfinished) || (!grows && may_replace(unfinished, suffix)));
  });
}

bool ResultFolder::HasWholeResult(const std::string& stem) const {
  return std::ranges::any_of(index_.RecordsOf(stem), [&](const ResultRecord& record) {
    return record.kind == ResultKind::kWhole && std::ranges::any_of(layout_.suffixes, [&](const std::string& suffix) {
             return Ending(suffix) == record.suffix;
           });
  });
}

absl::StatusOr<std::unique_ptr<ResultSet>> ResultFolder::Start(const Source& source, bool grow) {
  FOVEA_RETURN_IF_ERROR(source.error);
  std::unique_ptr<ResultSet> results(new ResultSet(*this, source, assigned_stems_.at(&source), grow));
  if (grow) FOVEA_RETURN_IF_ERROR(results->LockStem(ResultKind::kWhole));
  return results;
}

ResultSet::~ResultSet() {
  if (!grows_ || !lock_) return;
  for (const std::string& suffix : folder_.layout_.suffixes) {
    const std::filesystem::path file = UnfinishedPath(PathOf(suffix));
    if (!IsNameTaken(file)) continue;
    folder_.console_.Say(fmt::format("{}: what was recorded is kept in {}", source_.label, file.string()));
  }
}

std::filesystem::path ResultSet::PathOf(const std::string& suffix) const {
  return folder_.layout_.folder / (stem_ + folder_.Ending(suffix));
}

// Moves on to other stems until it holds one that it may take.
absl::Status ResultSet::LockStem(ResultKind kind) {
  const std::lock_guard guard(folder_.mutex_);
  for (;; stem_ = folder_.NextStem(source_)) {
    FOVEA_ASSIGN_OR_RETURN(std::unique_ptr<StemLock> lock, folder_.index_.TryLock(stem_));
    if (!lock || !folder_.MayTake(stem_, source_, kind, grows_)) continue;
    lock_ = std::move(lock);
    break;
  }
  if (stem_ != folder_.WantedStem(source_)) {
    folder_.console_.Say(fmt::format("{}: its name is taken, so its results are named {}", source_.label, stem_));
  }
  return absl::OkStatus();
}

absl::Status ResultSet::Keep(ResultKind kind, const std::vector<PendingResult>& files) {
  std::unique_lock guard(folder_.mutex_);
  const bool has_whole = folder_.HasWholeResult(stem_);
  guard.unlock();
  // A URL that gave a file before may be live now.
  if (!lock_ || (kind == ResultKind::kRecording && has_whole)) FOVEA_RETURN_IF_ERROR(LockStem(kind));
  guard.lock();
  const bool beside_whole = kind == ResultKind::kPartial && folder_.HasWholeResult(stem_);
  guard.unlock();
  if (beside_whole) {
    folder_.console_.Say(fmt::format("{}: this result is partial, so the earlier whole one stays", source_.label));
    if (grows_) return absl::OkStatus();
  }

  absl::Status status;
  for (const PendingResult& file : files) {
    const std::filesystem::path path = beside_whole ? UnfinishedPath(PathOf(file.suffix)) : PathOf(file.suffix);
    const absl::Status committed = file.commit(path);
    status.Update(committed);
    if (!committed.ok()) continue;
    kept_.push_back(path);
    const std::lock_guard recording(folder_.mutex_);
    status.Update(folder_.index_.Add({.stem = stem_,
                                      .suffix = path.filename().string().substr(stem_.size()),
                                      .source_hash = ShortHash(source_.identity),
                                      .shape_hash = folder_.ShapeHash(file.suffix),
                                      .kind = kind},
                                     *lock_));
  }
  return status;
}

}  // namespace fovea
