#include "client/cli/drawing/charts.h"

#include <array>
#include <cmath>

#include <fmt/format.h>

namespace fovea {
namespace {

constexpr int kChartWidth = 380;
constexpr int kChartHeight = 320;
const cv::Rect2d kPlotArea(44, 32, 312, 240);
constexpr std::array kLineColors = {"#0072b2", "#d55e00", "#009e73", "#7b3294"};

// Round numbers, three to seven of them.
std::vector<double> TicksWithin(double first, double span) {
  const double decade = std::pow(10, std::floor(std::log10(span / 3)));
  const double step = decade * (span > 15 * decade ? 5 : span > 6 * decade ? 2 : 1);
  std::vector<double> ticks;
  for (double tick = std::ceil(first / step); tick * step <= first + span; ++tick) ticks.push_back(tick * step);
  return ticks;
}

std::string ChartSvg(const Chart& chart) {
  const cv::Rect2d& range = chart.range;
  const auto x_of = [&](double x) { return (x - range.x) / range.width * kPlotArea.width; };
  const auto y_of = [&](double y) { return (1 - (y - range.y) / range.height) * kPlotArea.height; };
  std::string svg = SvgText({0, -12}, "start", chart.title) +
                    SvgText({kPlotArea.width / 2, kPlotArea.height + 36}, "middle", chart.x_label);
  for (const double x : TicksWithin(range.x, range.width)) {
    svg += fmt::format("<path d='M{:.1f} 0v{}' stroke='#ddd'/>\n", x_of(x), kPlotArea.height);
    svg += SvgText({x_of(x), kPlotArea.height + 17}, "middle", fmt::format("{:g}", x));
  }
  for (const double y : TicksWithin(range.y, range.height)) {
    svg += fmt::format("<path d='M0 {:.1f}h{}' stroke='#ddd'/>\n", y_of(y), kPlotArea.width);
    svg += SvgText({-6, y_of(y) + 4}, "end", fmt::format("{:g}", y));
  }

  std::string lines;
  std::string legend;
  double legend_y = kPlotArea.height - 10;
  for (auto line = chart.lines.rbegin(); line != chart.lines.rend(); ++line) {
    const std::string stroke = fmt::format("fill='none' stroke='{}' {}", kLineColors.at(line->color),
                                           line->label.empty() ? "opacity='.3'" : "stroke-width='2'");
    lines += fmt::format("<polyline {} points='", stroke);
    for (const cv::Point2d& point : line->points) lines += fmt::format("{:.1f},{:.1f} ", x_of(point.x), y_of(point.y));
    lines += "'/>\n";
    if (line->label.empty() || chart.lines.size() == 1) continue;
    legend += fmt::format("<path d='M{} {}h18' {}/>\n", kPlotArea.width - 24, legend_y - 4, stroke);
    legend += SvgText({kPlotArea.width - 30, legend_y}, "end", line->label);
    legend_y -= 16;
  }
  return fmt::format("{0}<svg y='-2' width='{1}' height='{2}' viewBox='0 -2 {1} {2}'>\n{3}</svg>\n{4}", svg,
                     kPlotArea.width, kPlotArea.height + 4, lines, legend);
}

}  // namespace

std::string ChartsSvg(const std::vector<Chart>& charts) {
  std::string body;
  int left = 0;
  for (const Chart& chart : charts) {
    body += fmt::format("<g transform='translate({} {})'>\n{}</g>\n", left + kPlotArea.x, kPlotArea.y, ChartSvg(chart));
    left += kChartWidth;
  }
  return SvgDocument({left, kChartHeight}, body);
}

std::string SvgDocument(cv::Size size, std::string_view body) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12'>\n<rect width='{0}' height='{1}' fill='white'/>\n{2}</svg>\n",
      size.width, size.height, body);
}

std::string SvgText(cv::Point2d at, std::string_view anchor, std::string_view text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", at.x, at.y, anchor, text);
}

}  // namespace fovea
