#include "src/media/libav/filter_chain.h"

#include <dlfcn.h>

#include "fovea/base/status.h"
#include "src/media/libav/log_listener.h"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

namespace fovea {
namespace {

// Loaded on first use: with what it depends on, it would add a quarter to the start of every program that links fovea.
struct AvfilterLibrary {
  void* handle = dlopen("libavfilter.so." AV_STRINGIFY(LIBAVFILTER_VERSION_MAJOR), RTLD_LAZY);
#define FOVEA_LOAD(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(dlsym(handle, #name))
  FOVEA_LOAD(avfilter_graph_alloc);
  FOVEA_LOAD(avfilter_graph_config);
  FOVEA_LOAD(avfilter_graph_free);
  FOVEA_LOAD(avfilter_graph_get_filter);
  FOVEA_LOAD(avfilter_graph_parse_ptr);
  FOVEA_LOAD(av_buffersink_get_frame);
  FOVEA_LOAD(av_buffersrc_add_frame);
#undef FOVEA_LOAD
};

const AvfilterLibrary& Avfilter() {
  static const AvfilterLibrary library;
  return library;
}

bool IsPicture(const AVFrame& frame) { return frame.nb_samples == 0; }

std::string DescribeSource(const AVFrame& frame) {
  if (IsPicture(frame)) {
    const std::string color = kFiltersNegotiateColor
                                  ? fmt::format(":colorspace={}:range={}", static_cast<int>(frame.colorspace),
                                                static_cast<int>(frame.color_range))
                                  : "";
    return fmt::format("buffer@in=time_base=1/1000000:video_size={}x{}:pix_fmt={}{}", frame.width, frame.height,
                       frame.format, color);
  }
  return fmt::format("abuffer@in=time_base=1/1000000:sample_rate={}:sample_fmt={}:channel_layout='{}'",
                     frame.sample_rate, frame.format, LayoutName(frame.ch_layout));
}

}  // namespace

void LibavDeleter::operator()(AVFilterGraph* graph) const { Avfilter().avfilter_graph_free(&graph); }

absl::StatusOr<FilterChain> FilterChain::Open(const AVFrame& first, const std::string& filters) {
  if (Avfilter().handle == nullptr) {
    return Error(absl::StatusCode::kFailedPrecondition, "it needs libavfilter; install the package libavfilter{}",
                 LIBAVFILTER_VERSION_MAJOR);
  }
  const LogListener quiet;
  FilterChain chain;
  chain.source_description_ = DescribeSource(first);
  chain.graph_.reset(Avfilter().avfilter_graph_alloc());
  if (!chain.graph_) throw std::bad_alloc();
  AVFilterGraph* graph = chain.graph_.get();
  graph->nb_threads = 1;

  const std::string kind = IsPicture(first) ? "buffer" : "abuffer";
  const char* sink_options = IsPicture(first) ? "" : kAnyChannelsOption;
  const std::string description =
      fmt::format("{},{},{}sink@out{}", chain.source_description_, filters, kind, sink_options);
  int result = Avfilter().avfilter_graph_parse_ptr(graph, description.c_str(), nullptr, nullptr, nullptr);
  if (result >= 0) result = Avfilter().avfilter_graph_config(graph, nullptr);
  FOVEA_RETURN_IF_ERROR(LibavStatus(result, "set up " + filters));
  chain.source_ = Avfilter().avfilter_graph_get_filter(graph, (kind + "@in").c_str());
  chain.sink_ = Avfilter().avfilter_graph_get_filter(graph, (kind + "sink@out").c_str());
  return chain;
}

bool FilterChain::Accepts(const AVFrame& frame) const { return DescribeSource(frame) == source_description_; }

absl::Status FilterChain::Push(Owned<AVFrame> frame) {
  const LogListener quiet;
  return LibavStatus(Avfilter().av_buffersrc_add_frame(source_, frame.get()), "filter a frame");
}

Owned<AVFrame> FilterChain::Pull() {
  const LogListener quiet;
  Owned<AVFrame> frame = NewFrame();
  if (Avfilter().av_buffersink_get_frame(sink_, frame.get()) < 0) return nullptr;
  return frame;
}

}  // namespace fovea
