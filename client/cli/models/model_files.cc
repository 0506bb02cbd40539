#include "client/cli/models/model_files.h"

#include <cerrno>
#include <cstdio>

#include "fovea/base/random_id.h"
#include "fovea/base/status.h"
#include "fovea/client/retry.h"
#include "src/base/pending_file.h"
#include "src/store/sqlite/state_folder.h"

namespace fovea {
namespace {

constexpr size_t kPieceBytes = size_t{64} << 10;

absl::Status CheckInterrupt(const CommandContext& context) {
  return context.interrupted ? absl::CancelledError("interrupted; nothing was changed") : absl::OkStatus();
}

}  // namespace

absl::Status ExportToFile(const CommandContext& context, const std::string& reference,
                          const std::filesystem::path& path) {
  if (path.filename() == kStateFileName) {
    return InvalidArgument("{} is the name of a state folder's database; export to another", kStateFileName);
  }
  return WithRetries(context.connection, [&]() -> absl::Status {
    FOVEA_ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(path));
    FOVEA_RETURN_IF_ERROR(ExportModel(context.connection, reference, [&](std::string_view piece) {
      FOVEA_RETURN_IF_ERROR(CheckInterrupt(context));
      return file.Append(piece);
    }));
    return file.CommitDurably();
  });
}

absl::StatusOr<v1::ModelVersion> ImportFromFile(const CommandContext& context, const std::filesystem::path& path,
                                                const v1::ImportModelRequest::Open& open) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  const auto read = [&]() -> absl::StatusOr<std::string> {
    std::string piece(kPieceBytes, '\0');
    piece.resize(std::fread(piece.data(), 1, piece.size(), file.get()));
    FOVEA_RETURN_IF_ERROR(CheckInterrupt(context));
    if (std::ferror(file.get()) != 0) return absl::ErrnoToStatus(errno, "cannot read it");
    return piece;
  };
  absl::StatusOr<v1::ModelVersion> added;
  if (file == nullptr) added = absl::ErrnoToStatus(errno, "cannot open it");
  v1::ImportModelRequest::Open once = open;
  if (open.guard().request_id().empty()) once.mutable_guard()->set_request_id(RandomId());
  for (Retry retry(context.connection); file != nullptr;) {
    added = ImportModel(context.connection, once, read);
    const bool can_read_again = std::fseek(file.get(), 0, SEEK_SET) == 0;  // A pipe cannot.
    if (!can_read_again || !retry.Again(added.status())) break;
  }
  FOVEA_RETURN_IF_ERROR(WithContext(added.status(), fmt::format("importing {}", path.string())));
  return added;
}

}  // namespace fovea
