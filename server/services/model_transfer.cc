#include "fovea/base/status.h"
#include "server/sessions/session.h"
#include "src/models/built_in_models.h"
#include "src/payload/model.h"
#include "src/store/export_file.h"

namespace fovea {
namespace {

constexpr size_t kChunkBytes = kMebibyte;

// A transfer holds its whole file for as long as the client takes. A single chunk is within any stream's allowance.
absl::Status CheckRoomFor(const std::string& file, const ByteBudget& budget) {
  if (file.size() <= kChunkBytes || budget.HasRoom()) return absl::OkStatus();
  return ResourceExhausted(
      "the server has no memory to spare for the model; try again later or raise --max-total-bytes");
}

class ExportSession : public SessionOf<v1::ExportModelRequest> {
 public:
  explicit ExportSession(const SessionContext& context) : context_(context) {}

 private:
  InputOr Take(v1::ExportModelRequest request) override {
    reference_ = request.reference();
    return MakeInput([this] { return OneJob(MakeJob(std::bind_front(&ExportSession::Export, this))); });
  }

  absl::Status Export(Answers& answers) const {
    FOVEA_ASSIGN_OR_RETURN(LoadedVersion loaded, context_.catalogue.Load(reference_));
    if (IsBuiltIn(loaded.version.id.name) && loaded.payload.empty()) {
      return Error(absl::StatusCode::kFailedPrecondition,
                   "{} is part of the program, so there is nothing to export; every fovea has it",
                   loaded.version.id.ToString());
    }
    if (loaded.version.card.kind == kPointsKind) FOVEA_RETURN_IF_ERROR(context_.changes.CheckMaySeePoints());
    const std::string file = EncodeExport(std::move(loaded));
    FOVEA_RETURN_IF_ERROR(CheckRoomFor(file, context_.budget));
    v1::ExportModelResponse response;
    for (size_t start = 0; start < file.size(); start += kChunkBytes) {
      response.set_chunk(file.substr(start, kChunkBytes));
      answers.push_back(response.SerializeAsString());
    }
    return absl::OkStatus();
  }

  SessionContext context_;
  std::string reference_;
};

class ImportSession : public SessionOf<v1::ImportModelRequest> {
 public:
  explicit ImportSession(const SessionContext& context) : context_(context) {}

  InputOr End() override {
    if (committing_) return nullptr;
    return InvalidArgument("the import ended without `commit`, so nothing was stored");
  }

 private:
  InputOr Take(v1::ImportModelRequest request) override {
    if (committing_) return InvalidArgument("nothing may follow `commit`, which has taken effect");
    if (request.has_open() && !open_) {
      FOVEA_ASSIGN_OR_RETURN(catalogue_, context_.changes.Get());
      FOVEA_RETURN_IF_ERROR(CheckModelName(request.open().name()));
      FOVEA_RETURN_IF_ERROR(CheckNotBuiltIn(request.open().name()));
      open_ = request.open();
      return nullptr;
    }
    if (request.has_chunk() && open_) {
      return MakeInput([this, chunk = std::move(*request.mutable_chunk())] { return Append(chunk); });
    }
    if (!request.has_commit() || !open_)
      return InvalidArgument("an import takes one `open`, then chunks, then `commit`");
    committing_ = true;
    return MakeInput([this] { return Commit(); });
  }

  absl::StatusOr<Jobs> Append(const std::string& chunk) {
    const int64_t limit = context_.options.limits.model_bytes;
    if (std::ssize(file_) + std::ssize(chunk) > limit + kMaxExportOverheadBytes) {
      return ResourceExhausted("the model has more than {} bytes, the limit; --max-model-bytes raises it", limit);
    }
    file_ += chunk;
    FOVEA_RETURN_IF_ERROR(CheckExportStart(file_));
    lease_ = {context_.budget, std::ssize(file_)};
    FOVEA_RETURN_IF_ERROR(CheckRoomFor(file_, context_.budget));
    return Jobs();
  }

  absl::StatusOr<Jobs> Commit() {
    FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, DecodeExport(std::move(file_)));
    const NewVersion addition{.name = open_->name(),
                              .card = loaded.version.card,
                              .payload = loaded.payload,
                              .keep_default = open_->keep_default()};
    FOVEA_ASSIGN_OR_RETURN(const Version added, catalogue_->Add(addition, FromProto(open_->guard())));
    v1::ImportModelResponse response;
    *response.mutable_version() = ToProto(added);
    return OneJob(MakeAnswerJob(response.SerializeAsString()));
  }

  SessionContext context_;
  Catalogue* catalogue_ = nullptr;
  std::optional<v1::ImportModelRequest::Open> open_;
  bool committing_ = false;

  std::string file_;  // These two belong to the workers.
  ByteBudget::Lease lease_;
};

}  // namespace

Route ExportModelRoute() { return RouteTo<v1::ExportModelRequest, ExportSession>(); }
Route ImportModelRoute() { return RouteTo<v1::ImportModelRequest, ImportSession>(); }

}  // namespace fovea
