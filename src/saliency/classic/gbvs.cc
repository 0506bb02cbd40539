// Harel 2006, with the authors' default features: intensity, three colour axes and four orientations.
#include <array>
#include <vector>

#include "src/saliency/classic/classic.h"
#include "src/saliency/classic/gabor.h"
#include "src/saliency/classic/gbvs_graph.h"
#include "src/saliency/kernels/planes.h"
#include "src/saliency/kernels/separable.h"
#include "src/saliency/kernels/size_cache.h"

namespace fovea::saliency {
namespace {

// A monitor's light at the codes 0, 32, ..., 224 and 255, for blue, green and red.
using MonitorCurve = std::array<float, 9>;
constexpr std::array<MonitorCurve, 3> kMonitorCurves = {{
    {.042F, .047F, .084F, .178F, .345F, .529F, .677F, .817F, 1},
    {.008F, .012F, .044F, .135F, .300F, .501F, .665F, .802F, 1},
    {.025F, .029F, .057F, .139F, .294F, .493F, .654F, .794F, 1},
}};

// The axes of Derrington, Krauskopf and Lennie, from the light of blue, green and red.
constexpr std::array<std::array<float, 3>, 3> kDklAxes = {{
    {0.2604F, 1.3425F, 0.4134F},
    {-0.2656F, -0.3702F, 0.6334F},
    {0.6956F, -0.5278F, -0.1708F},
}};

struct GbvsFilters {
  explicit GbvsFilters(cv::Size view) : graph(view) {
    for (int level = 0; level < GbvsGraph::kLevels; ++level) {
      for (int i = 0; i < GaborPair::kOrientations; ++i) gabors[level].emplace_back(graph.level_size(level), i);
    }
  }

  GbvsGraph graph;
  std::array<std::vector<GaborPair>, GbvsGraph::kLevels> gabors;
};

void CodesToLight(const MonitorCurve& curve, Map plane) {
  for (float& value : Cells(plane)) {
    const int piece = static_cast<int>(value) / 32;
    const float along = (value - static_cast<float>(32 * piece)) * (piece == 7 ? 1.F / 31 : 1.F / 32);
    value = curve[piece] + along * (curve[piece + 1] - curve[piece]);
  }
}

}  // namespace

Map Gbvs(const FrameWindow& window) {
  const cv::Mat3b& bgr = window.current->Bgr(View::k352);
  const auto filters = CachedForSize<GbvsFilters>(bgr.size());
  const GbvsGraph& graph = filters->graph;
  Scratch scratch;
  const Map plane = scratch.Take(bgr.size());
  std::array<GbvsGraph::Pyramid, 4> pyramids;
  for (const int channel : {0, 1, 2, kBrightestChannel}) {
    WidenChannel(bgr, channel, plane);
    pyramids[channel] = graph.Shrink(plane, scratch);
  }

  const Map sum = scratch.Zeros(graph.grid());
  for (int level = 0; level < GbvsGraph::kLevels; ++level) {
    Map feature = scratch.Take(graph.level_size(level));
    for (int channel = 0; channel < 3; ++channel) CodesToLight(kMonitorCurves[channel], pyramids[channel][level]);
    for (const auto [of_blue, of_green, of_red] : kDklAxes) {
      const float* blue = pyramids[0][level][0];
      const float* green = pyramids[1][level][0];
      const float* red = pyramids[2][level][0];
      for (float& value : Cells(feature)) value = of_blue * *blue++ + of_green * *green++ + of_red * *red++;
      graph.AddActivation(feature, level, sum);
    }

    const Map& intensity = pyramids[kBrightestChannel][level];
    StretchToUnit(intensity, /*noise=*/1e-3F);
    graph.AddActivation(intensity, level, sum);
    for (const GaborPair& gabor : filters->gabors[level]) {
      gabor.Apply(intensity, feature);
      FadeBorder(feature, GaborPair::kRadius);
      graph.AddActivation(feature, level, sum);
    }
  }
  return graph.Finish(sum);
}

}  // namespace fovea::saliency
