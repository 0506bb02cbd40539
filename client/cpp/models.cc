#include "fovea/client/models.h"

#include "fovea/base/status.h"
#include "fovea/client/retry.h"
#include "src/base/random_id.h"

namespace fovea {
namespace {

constexpr int kPageSize = 1000;

v1::WriteGuard WithRequestId(v1::WriteGuard guard) {
  if (guard.request_id().empty()) guard.set_request_id(RandomId());
  return guard;
}

template <typename Response, typename Request>
absl::StatusOr<std::string> WriteTo(const Connection& connection, const std::string& name, Request request,
                                    const v1::WriteGuard& guard) {
  request.set_name(name);
  *request.mutable_guard() = WithRequestId(guard);
  FOVEA_ASSIGN_OR_RETURN(const Response response, CallWithRetries<Response>(connection, request));
  return response.etag();
}

template <typename Response, typename Request, typename Visit>
absl::Status ForEachPage(const Connection& connection, Request request, Visit visit) {
  request.set_page_size(kPageSize);
  do {
    FOVEA_ASSIGN_OR_RETURN(const Response page, CallWithRetries<Response>(connection, request));
    visit(page);
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

}  // namespace

absl::Status ForEachModel(const Connection& connection, const std::function<void(const v1::Model&)>& visit) {
  return ForEachPage<v1::ListModelsResponse>(connection, v1::ListModelsRequest(), [&](const auto& page) {
    for (const v1::Model& model : page.models()) visit(model);
  });
}

absl::Status ForEachVersion(const Connection& connection, const std::string& name,
                            const std::function<void(const v1::Model&, const v1::ModelVersion&)>& visit) {
  v1::ListVersionsRequest request;
  request.set_name(name);
  return ForEachPage<v1::ListVersionsResponse>(connection, request, [&](const auto& page) {
    for (const v1::ModelVersion& version : page.versions()) visit(page.model(), version);
  });
}

absl::StatusOr<v1::GetModelResponse> GetModel(const Connection& connection, const std::string& reference) {
  v1::GetModelRequest request;
  request.set_reference(reference);
  return CallWithRetries<v1::GetModelResponse>(connection, request);
}

absl::StatusOr<std::string> SetAlias(const Connection& connection, const std::string& name, int64_t version,
                                     const std::string& alias, const v1::WriteGuard& guard) {
  v1::SetAliasRequest request;
  request.set_alias(alias);
  request.set_version(version);
  return WriteTo<v1::SetAliasResponse>(connection, name, request, guard);
}

absl::StatusOr<std::string> RemoveAlias(const Connection& connection, const std::string& name, const std::string& alias,
                                        const v1::WriteGuard& guard) {
  v1::RemoveAliasRequest request;
  request.set_alias(alias);
  return WriteTo<v1::RemoveAliasResponse>(connection, name, request, guard);
}

absl::StatusOr<std::string> DeleteVersion(const Connection& connection, const std::string& name, int64_t version,
                                          const v1::WriteGuard& guard) {
  v1::DeleteModelRequest request;
  request.set_version(version);
  return WriteTo<v1::DeleteModelResponse>(connection, name, request, guard);
}

absl::Status DeleteAllVersions(const Connection& connection, const std::string& name, const v1::WriteGuard& guard) {
  v1::DeleteModelRequest request;
  request.set_all_versions(true);
  return WriteTo<v1::DeleteModelResponse>(connection, name, request, guard).status();
}

absl::Status ExportModel(const Connection& connection, const std::string& reference,
                         const std::function<absl::Status(std::string_view)>& write) {
  v1::ExportModelRequest request;
  request.set_reference(reference);
  const std::unique_ptr<ClientCall> call = connection.Start(*v1::ExportModelRequest::descriptor());
  call->Write(request);
  call->CloseWriting();
  for (v1::ExportModelResponse response;;) {
    FOVEA_ASSIGN_OR_RETURN(const bool more, call->Read(response));
    if (!more) return absl::OkStatus();
    FOVEA_RETURN_IF_ERROR(write(response.chunk()));
  }
}

absl::StatusOr<v1::ModelVersion> ImportModel(const Connection& connection, const v1::ImportModelRequest::Open& open,
                                             const std::function<absl::StatusOr<std::string>()>& read) {
  const std::unique_ptr<ClientCall> call = connection.Start(*v1::ImportModelRequest::descriptor());
  v1::ImportModelRequest request;
  *request.mutable_open() = open;
  *request.mutable_open()->mutable_guard() = WithRequestId(open.guard());
  while (call->Write(request) && !request.has_commit()) {
    FOVEA_ASSIGN_OR_RETURN(*request.mutable_chunk(), read());
    if (request.chunk().empty()) request.mutable_commit();
  }
  call->CloseWriting();
  FOVEA_ASSIGN_OR_RETURN(const auto response, call->ReadReply<v1::ImportModelResponse>());
  call->ReadReply<v1::ImportModelResponse>().IgnoreError();  // Waits for the end, or the call would count as cancelled.
  return response.version();
}

}  // namespace fovea
