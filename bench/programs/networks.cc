// The int8 time of networks, for choosing among designs: bench-networks WIDTH HEIGHT FILE...
#include <algorithm>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <opencv2/core.hpp>

#include "bench/programs/stopwatch.h"
#include "fovea/base/status.h"
#include "src/nn/network.h"

int main(int argc, char** argv) {
  using namespace fovea;
  const std::vector<std::string> arguments(argv, argv + argc);
  fmt::print("file,million_multiply_adds,first_ms,ms\n");
  for (size_t i = 3; i < arguments.size(); ++i) {
    const cv::Size size(std::stoi(arguments[1]), std::stoi(arguments[2]));
    const auto weights = nn::Weights::Parse((std::ostringstream() << std::ifstream(arguments[i]).rdbuf()).str());
    if (!weights.ok()) {
      fmt::print(stderr, "{}: {}\n", arguments[i], Message(weights.status()));
      return 1;
    }
    double products = 0;
    for (int tensor = 1; const nn::Convolution& layer : weights->layers) {
      const int stride = weights->Stride(tensor++);
      products += static_cast<double>(layer.weights.size()) * size.area() / stride / stride;
    }
    const nn::Network network(*weights);
    cv::Mat input(size, CV_8UC(weights->input_channels));
    cv::randu(input.reshape(1), 0, 256);
    std::vector<double> times(200);
    Stopwatch stopwatch;
    stopwatch.LapMilliseconds();
    for (double& time : times) {
      network.Run(input);
      time = stopwatch.LapMilliseconds();
    }
    const double first = times[0];
    std::ranges::sort(times);
    fmt::print("{},{:.0f},{:.1f},{:.3f}\n", arguments[i], products / 1e6, first, times[times.size() / 2]);
  }
}
