#include "client/cli/datasets/npy_writer.h"

#include "fovea/base/status.h"

namespace fovea {
namespace {

// Fixed, so that the header can be written again.
constexpr int kHeaderBytes = 128;

}  // namespace

absl::Status NpyWriter::Add(const Map& density) {
  ++added_;
  if (!density.empty()) {
    last_ =
        last_.empty() || density.size() == last_.size() ? density.clone() : ToDensity(Resample(density, last_.size()));
  }
  const std::string_view bytes(reinterpret_cast<const char*>(last_.data), last_.total() * sizeof(float));
  for (; !last_.empty() && written_ < added_; ++written_) {
    FOVEA_RETURN_IF_ERROR(file_.Overwrite(kHeaderBytes + written_ * std::ssize(bytes), bytes));
  }
  return WriteHeader();  // The file may never be finished.
}

absl::Status NpyWriter::Finish(const std::filesystem::path& name) {
  FOVEA_RETURN_IF_ERROR(WriteHeader());
  return file_.Commit(name);
}

absl::Status NpyWriter::WriteHeader() {
  constexpr std::array<char, 10> kPreamble = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, kHeaderBytes - 10, 0};
  const std::string fields = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, {})}}", written_,
                                         last_.rows, last_.cols);
  return file_.Overwrite(0, std::string(kPreamble.begin(), kPreamble.end()) +
                                fmt::format("{:{}}\n", fields, kHeaderBytes - kPreamble.size() - 1));
}

}  // namespace fovea
