#pragma once

#include "fovea/client/models.h"
#include "src/store/sqlite/state_folder.h"
#include "src/store/store.h"
#include "tests/server/fixture.h"
#include "tests/support/exports.h"

namespace fovea {

class ModelServiceTest : public testing::Test {
 protected:
  // In pieces of an awkward size.
  absl::StatusOr<v1::ModelVersion> Import(const std::string& name, std::string_view file,
                                          const v1::WriteGuard& guard = {}) const {
    v1::ImportModelRequest::Open open;
    open.set_name(name);
    *open.mutable_guard() = guard;
    return ImportModel(connection(), open, [&, size = file.size() / 30 + 1]() mutable {
      const std::string piece(file.substr(0, size));
      file.remove_prefix(piece.size());
      return piece;
    });
  }

  absl::StatusOr<std::string> Export(const std::string& reference) const {
    std::string file;
    FOVEA_RETURN_IF_ERROR(ExportModel(connection(), reference, [&](std::string_view piece) {
      EXPECT_LE(piece.size(), kMebibyte);
      file += piece;
      return absl::OkStatus();
    }));
    return file;
  }

  absl::StatusOr<v1::PredictImageResponse> Predict(const std::string& model) const {
    v1::PredictImageRequest request;
    request.mutable_options()->mutable_model()->set_name(model);
    *request.mutable_frame() = frame_;
    return connection().Call<v1::PredictImageResponse>(request);
  }
  std::string MapBytes(const std::string& model) const { return Predict(model).value().prediction().map().values(); }

  // As another process, or another build, would write.
  void AddBehindTheServer(const std::string& name, const LoadedVersion& loaded) const {
    ASSERT_OK(Store(StateFolderDatabase(state_)).Add({name, loaded.version.card, loaded.payload}));
  }

  void Restart(ServerLimits limits = {}) { server_.emplace(limits, 2, state_); }
  const Connection& connection() const { return server_->connection(); }

  const ScratchFolder scratch_;
  const std::string state_ = scratch_ / "state";
  std::optional<TestServer> server_{std::in_place, ServerLimits(), 2, state_};
  const v1::Frame frame_ = SampleFrames(1).at(0);
};

}  // namespace fovea
