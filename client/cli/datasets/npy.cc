#include "client/cli/datasets/npy.h"

#include <algorithm>
#include <bit>
#include <map>
#include <regex>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <opencv2/core.hpp>

#include "fovea/base/status.h"

namespace fovea {
namespace {

// Fixed, so that the header can be written again.
constexpr int kHeaderBytes = 128;

std::string Field(const std::string& header, const std::string& pattern) {
  std::smatch match;
  return std::regex_search(header, match, std::regex(pattern)) ? match.str(1) : "";
}

// Without the axes that stand for a batch or a channel.
std::vector<int64_t> Shape(const std::string& text) {
  std::vector<int64_t> shape;
  for (const absl::string_view length : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(length, &shape.emplace_back())) return {};
  }
  for (auto one = std::ranges::find(shape, 1); shape.size() > 2 && one != shape.end();
       one = std::ranges::find(shape, 1)) {
    shape.erase(one);
  }
  return shape;
}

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
  return WriteHeader();  // So that the file is readable even if it is never finished.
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

absl::StatusOr<NpyReader> NpyReader::Open(const std::filesystem::path& file, const FrameLimits& limits) {
  NpyReader reader;
  reader.file_.open(file, std::ios::binary);
  if (!reader.file_) return absl::ErrnoToStatus(errno, "cannot open it");
  std::string header(1024, '\0');
  reader.file_.read(header.data(), std::ssize(header));
  reader.file_.clear();
  if (!header.starts_with("\x93NUMPY")) return InvalidArgument("it is not a NumPy array; write it with numpy.save");
  reader.start_ = (header[6] == 1 ? 10 : 12) + static_cast<uint8_t>(header[8]) + 256 * static_cast<uint8_t>(header[9]);
  header.resize(reader.start_);

  static const std::map<std::string, int> depths = {{"<f2", CV_16F}, {"<f4", CV_32F}, {"<f8", CV_64F}, {"|u1", CV_8U},
                                                    {"|b1", CV_8U},  {"|i1", CV_8S},  {"<u2", CV_16U}, {"<i2", CV_16S},
                                                    {"<i4", CV_32S}, {"<i8", CV_64F}};
  const std::string type = Field(header, "'descr': *'([^']{1,8})'");
  if (!depths.contains(type))
    return InvalidArgument("its numbers have the type '{}'; save it with .astype('float32')", type);
  reader.depth_ = depths.at(type);
  reader.long_integers_ = type == "<i8";

  const std::string shape_text = Field(header, R"('shape': *\(([^)]{0,200})\))");
  std::vector<int64_t> shape = Shape(shape_text);
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  if (shape.size() != 3 || shape[0] < 1) {
    return InvalidArgument("its shape is ({}); maps are height x width, or frames x height x width", shape_text);
  }
  FOVEA_RETURN_IF_ERROR(limits.Check(shape[2], shape[1]));
  reader.frames_ = shape[0];
  reader.size_ = {static_cast<int>(shape[2]), static_cast<int>(shape[1])};
  reader.by_columns_ = Field(header, "'fortran_order': *(True)") == "True";
  if (reader.by_columns_ && reader.frames_ > 1)
    return InvalidArgument("it is in Fortran order; save it with numpy.ascontiguousarray");

  const int64_t bytes = reader.file_.seekg(0, std::ios::end).tellg() - reader.start_;
  const int64_t whole_frames = bytes / (CV_ELEM_SIZE(reader.depth_) * shape[1] * shape[2]);
  if (whole_frames < reader.frames_) {
    return Error(absl::StatusCode::kDataLoss, "it is truncated: it holds {} of its {} maps", whole_frames,
                 reader.frames_);
  }
  return reader;
}

absl::StatusOr<Map> NpyReader::Read(int64_t frame) {
  cv::Mat stored(by_columns_ ? cv::Size(size_.height, size_.width) : size_, depth_);
  const auto bytes = static_cast<int64_t>(stored.total() * stored.elemSize());
  if (!file_.seekg(start_ + frame * bytes).read(stored.ptr<char>(), bytes))
    return absl::DataLossError("cannot read it");
  if (long_integers_) {  // OpenCV has no such type.
    for (double& value : cv::Mat1d(stored)) value = static_cast<double>(std::bit_cast<int64_t>(value));
  }
  // As floats, doubles that are all tiny would become zeros. Only ratios matter in such a map.
  const double largest = depth_ == CV_64F ? cv::norm(stored, cv::NORM_INF) : 1;
  Map map;
  stored.convertTo(map, CV_32F, largest > 1e-300 && largest < 1e-20 ? 1 / largest : 1);
  return by_columns_ ? Map(map.t()) : map;
}

}  // namespace fovea
