#include <absl/strings/numbers.h>

#include "fovea/base/status.h"
#include "server/sessions/session.h"
#include "src/models/built_in_models.h"
#include "src/models/model_kinds.h"
#include "src/payload/model.h"

namespace fovea {
namespace {

constexpr uint32_t kDefaultPageSize = 100;
constexpr uint32_t kMaxPageSize = 1000;

int PageSize(uint32_t asked) { return static_cast<int>(asked == 0 ? kDefaultPageSize : std::min(asked, kMaxPageSize)); }

absl::Status BadPageToken() {
  return InvalidArgument("page_token is not one that this call gave; leave it empty to start again");
}

v1::Model Described(const Model& model) { return ToProto(model, IsBuiltIn(model.name)); }

// A token is the last entry of the page before, so writes between pages neither repeat an entry nor hide one.
absl::Status ListModels(const Catalogue& catalogue, const v1::ListModelsRequest& request,
                        v1::ListModelsResponse& response) {
  if (!request.page_token().empty() && !CheckModelName(request.page_token()).ok()) return BadPageToken();
  const int size = PageSize(request.page_size());
  FOVEA_ASSIGN_OR_RETURN(std::vector<Model> models, catalogue.ListModels(request.page_token(), size + 1));
  if (std::ssize(models) > size) {
    models.pop_back();
    response.set_next_page_token(models.back().name);
  }
  for (const Model& model : models) *response.add_models() = Described(model);
  return absl::OkStatus();
}

absl::Status ListVersions(const Catalogue& catalogue, const v1::ListVersionsRequest& request,
                          v1::ListVersionsResponse& response) {
  int64_t after = 0;
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &after)) return BadPageToken();
  const int size = PageSize(request.page_size());
  FOVEA_ASSIGN_OR_RETURN(std::vector<Version> versions, catalogue.ListVersions(request.name(), after, size + 1));
  if (std::ssize(versions) > size) {
    versions.pop_back();
    response.set_next_page_token(std::to_string(versions.back().id.number));
  }
  for (const Version& version : versions) *response.add_versions() = ToProto(version);
  FOVEA_ASSIGN_OR_RETURN(const Model model, catalogue.GetModel(request.name()));
  *response.mutable_model() = Described(model);
  return absl::OkStatus();
}

absl::Status GetModel(const Catalogue& catalogue, const v1::GetModelRequest& request, v1::GetModelResponse& response) {
  // The model comes first: after a write in between, its etag is stale, and never newer than the version.
  FOVEA_ASSIGN_OR_RETURN(const ModelReference reference, ModelReference::Parse(request.reference()));
  FOVEA_ASSIGN_OR_RETURN(const Model model, catalogue.GetModel(reference.name));
  FOVEA_ASSIGN_OR_RETURN(const LoadedVersion loaded, catalogue.Load(request.reference()));
  *response.mutable_model() = Described(model);
  *response.mutable_version() = ToProto(loaded.version);
  if (const auto kind = FindModelKind(model.kind); kind.ok()) response.set_settings((*kind)->describe(loaded.payload));
  return absl::OkStatus();
}

absl::Status SetAlias(Catalogue& catalogue, const v1::SetAliasRequest& request, v1::SetAliasResponse& response) {
  FOVEA_ASSIGN_OR_RETURN(Store* const store, catalogue.StoreToChange(request.name()));
  FOVEA_ASSIGN_OR_RETURN(*response.mutable_etag(), store->SetAlias({request.name(), request.version()}, request.alias(),
                                                                   FromProto(request.guard())));
  return absl::OkStatus();
}

absl::Status RemoveAlias(Catalogue& catalogue, const v1::RemoveAliasRequest& request,
                         v1::RemoveAliasResponse& response) {
  FOVEA_ASSIGN_OR_RETURN(Store* const store, catalogue.StoreToChange(request.name()));
  FOVEA_ASSIGN_OR_RETURN(*response.mutable_etag(),
                         store->RemoveAlias(request.name(), request.alias(), FromProto(request.guard())));
  return absl::OkStatus();
}

absl::Status DeleteModel(Catalogue& catalogue, const v1::DeleteModelRequest& request,
                         v1::DeleteModelResponse& response) {
  FOVEA_ASSIGN_OR_RETURN(Store* const store, catalogue.StoreToChange(request.name()));
  const WriteGuard guard = FromProto(request.guard());
  if (request.all_versions()) return store->DeleteModel(request.name(), guard);
  if (!request.has_version()) return InvalidArgument("say what to delete: set version, or all_versions");
  FOVEA_ASSIGN_OR_RETURN(*response.mutable_etag(), store->DeleteVersion({request.name(), request.version()}, guard));
  return absl::OkStatus();
}

// `Models` is Catalogue, and const unless the handler changes it.
template <typename Models, typename Request, typename Response>
using Handler = absl::Status (*)(Models&, const Request&, Response&);

// Runs a handler on a worker.
template <typename Models, typename Request, typename Response>
class UnarySession : public SessionOf<Request> {
 public:
  UnarySession(const SessionContext& context, Handler<Models, Request, Response> handler)
      : context_(context), handler_(handler) {}

 private:
  InputOr Take(Request request) override {
    return MakeInput([this, request = std::move(request)]() -> absl::StatusOr<Jobs> {
      Response response;
      if constexpr (std::is_const_v<Models>) {
        FOVEA_RETURN_IF_ERROR(handler_(context_.catalogue, request, response));
      } else {
        FOVEA_ASSIGN_OR_RETURN(Catalogue* const catalogue, context_.changes.Get());
        FOVEA_RETURN_IF_ERROR(handler_(*catalogue, request, response));
      }
      return OneJob(MakeAnswerJob(response.SerializeAsString()));
    });
  }

  SessionContext context_;
  Handler<Models, Request, Response> handler_;
};

template <typename Models, typename Request, typename Response>
Route UnaryRoute(Handler<Models, Request, Response> handler) {
  return {&RpcTaking(*Request::descriptor()), [handler](const SessionContext& context) {
            return std::make_unique<UnarySession<Models, Request, Response>>(context, handler);
          }};
}

}  // namespace

std::vector<Route> ModelServiceRoutes() {
  return {UnaryRoute(ListModels),  UnaryRoute(GetModel),    UnaryRoute(ListVersions), UnaryRoute(SetAlias),
          UnaryRoute(RemoveAlias), UnaryRoute(DeleteModel), ExportModelRoute(),       ImportModelRoute()};
}

}  // namespace fovea
