// The C++ client's side of python_client.py, which has the same jobs and describes them.
// Usage: bench-client ADDRESS file VIDEO, or bench-client ADDRESS arrays|calls RAW_BGR WIDTH HEIGHT COUNT
#include "fovea/client/client.h"

#include <ctime>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <opencv2/core/utility.hpp>

#include "fovea/media/reader.h"
#include "src/runtime/worker_pool.h"

namespace fovea {
namespace {

using Frames = std::function<std::optional<TimedPicture>(int index)>;

int StreamAll(const Connection& connection, const Frames& next) {
  const auto stream = PredictStream::Open(connection, {}).value();
  const std::jthread sender([&] {
    for (int index = 0; const std::optional<TimedPicture> timed = next(index); ++index) stream->Send(*timed, index);
    stream->CloseSending();
  });
  int answers = 0;
  while (stream->Receive().value()) ++answers;
  return answers;
}

std::function<int()> JobOf(const Connection& connection, const std::vector<std::string>& words) {
  if (words.at(0) == "file") {
    return [=] {
      const auto reader = MediaReader::Open(words.at(1), {.threads = AvailableCores()}).value();
      return StreamAll(connection, [&](int) { return reader->Next().value(); });
    };
  }
  std::vector<Picture> pictures;
  for (std::ifstream file(words.at(1), std::ios::binary); file.peek() != EOF;) {
    cv::Mat3b bgr(std::stoi(words.at(3)), std::stoi(words.at(2)));
    file.read(bgr.ptr<char>(), static_cast<std::streamsize>(3 * bgr.total()));
    pictures.push_back(Picture::FromMat(bgr));
  }
  const int count = std::stoi(words.at(4));
  const Frames next = [=](int index) -> std::optional<TimedPicture> {
    if (index == count) return std::nullopt;
    return TimedPicture{pictures[index % pictures.size()], std::chrono::milliseconds(40) * index};
  };
  if (words[0] == "arrays") return [=] { return StreamAll(connection, next); };
  return [=] {
    for (int index = 0; index < count; ++index) PredictImage(connection, ToProto(*next(index), 0)).value();
    return count;
  };
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) {
  cv::setNumThreads(0);
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::function<int()> job = fovea::JobOf(fovea::Connection::To(words.at(0)), {words.begin() + 1, words.end()});
  // One run for each line of input, so that the two clients can take turns.
  while (std::getchar() == '\n') {
    const std::clock_t cpu_start = std::clock();
    const auto start = std::chrono::steady_clock::now();
    const int answers = job();
    fmt::print("{} {} {}\n", answers, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
               static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
    std::fflush(stdout);
  }
}
