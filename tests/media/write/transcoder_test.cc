#include <malloc.h>

#include <set>

#include <absl/cleanup/cleanup.h>
#include <opencv2/imgproc.hpp>

#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

using testing::ElementsAre;

std::vector<MediaKind> KindsOfVideo() {
  std::vector<MediaKind> kinds = MediaKinds();
  std::erase_if(kinds, [](const MediaKind& kind) { return kind.still || kind.name == "SizeChange"; });
  return kinds;
}

class EachKindOfVideo : public testing::TestWithParam<MediaKind> {};

TEST_P(EachKindOfVideo, GivesThePlainFilesWindowAndPanes) {
  const ScratchFolder folder;
  const MediaPair pair = GetParam().write(folder.path());
  const cv::Rect window(152, 20, 72, 108);  // Off the centre both ways, so that a wrong turn shows.
  TranscodeOptions options = kQuickAndFine;
  options.tone_map = true;
  ASSERT_OK(TranscodeAll(pair.file, folder / "out.mp4", options, window));

  EXPECT_THAT(Probe(folder / "out.mp4", "v", "stream=width,height,sample_aspect_ratio,pix_fmt,color_range,field_order"),
              ElementsAre("72", "108", "1:1", "yuv420p", "tv", "progressive"));
  const Reading result = ReadAll(folder / "out.mp4");
  EXPECT_THAT(result.Times(), TimesNear(ReadAll(pair.file).Times(), 1e-4));
  const cv::Size size = GetParam().name == "OddSize" ? cv::Size(255, 143) : kPlainSize;
  const std::vector<cv::Mat3b> expected = DecodeWithFfmpeg(pair.plain, size, kPlainClipFrames);
  ASSERT_EQ(result.frames.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    cv::Mat3b small;
    cv::resize(expected[i](window), small, window.size() / 2, 0, 0, cv::INTER_AREA);
    EXPECT_LT(MeanDifference(Render(result.frames[i].picture, small.size()), small), GetParam().tolerance + 1.5) << i;
  }

  const Composition stack = {{{{151, 21, 72, 54}, {0, 0, 1, 0.5}}, {{3, 15, 160, 120}, {0, 0.5, 1, 0.5}}}};
  options.size = {96, 144};
  ASSERT_OK(TranscodePanes(pair.file, folder / "stack.mp4", options, [&](int) { return stack; }));
  const cv::Mat3b stacked = Render(ReadAll(folder / "stack.mp4").frames.at(1).picture, options.size / 2);
  for (const int pane : {0, 1}) {
    cv::Mat3b small;
    cv::resize(expected[1](stack.panes[pane].source), small, {48, 36}, 0, 0, cv::INTER_AREA);
    EXPECT_LT(MeanDifference(stacked({0, 36 * pane, 48, 36}), small), GetParam().tolerance + 1.5) << pane;
  }
}

INSTANTIATE_TEST_SUITE_P(Media, EachKindOfVideo, testing::ValuesIn(KindsOfVideo()), testing::PrintToStringParamName());

struct RegionCase {
  std::string name;
  TranscodeOptions options;
  std::string source_flags;
};

void PrintTo(const RegionCase& region, std::ostream* out) { *out << region.name; }

class EachEncoder : public testing::TestWithParam<RegionCase> {};

TEST_P(EachEncoder, HeedsTheRegions) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "color=gray:s=256x64:r=20:d=0.3,noise=c0s=40:c0f=t", folder / "noise.y4m"});
  const std::string source =
      Convert(folder / "noise.y4m", GetParam().source_flags + " -c:v libx264 -crf 1", folder / "in.mkv");
  const cv::Mat1f offsets = (cv::Mat1f(1, 8) << -6, -6, -6, -6, 6, 6, 6, 6);
  TranscodeOptions options = GetParam().options;
  options.crf = 14;
  ASSERT_OK(TranscodeAll(source, folder / "out.mp4", options, {}, offsets));

  const Reading before = ReadAll(source);
  const Reading after = ReadAll(folder / "out.mp4");
  const auto error = [&](int left) {
    const cv::Rect part(left, 0, 64, 64);
    double sum = 0;
    for (size_t i = 0; i < before.frames.size(); ++i) {
      sum += cv::norm(before.frames[i].picture.planes[0](part), after.frames.at(i).picture.planes[0](part),
                      cv::NORM_L2SQR);
    }
    return sum;
  };
  // Twelve steps make the quantiser four times as coarse, which for noise is 12 dB.
  const bool hevc = Probe(folder / "out.mp4", "v", "stream=codec_name").at(0) == "hevc";
  EXPECT_NEAR(10 * std::log10(error(192) / error(0)), 12 * (hevc ? kHevcShareOfOffsets : 1), 3);
}

const std::string kAsHdr = "-pix_fmt yuv420p10le -vf setparams=color_trc=smpte2084";
INSTANTIATE_TEST_SUITE_P(Media, EachEncoder,
                         testing::Values(RegionCase{"Medium"}, RegionCase{"Ultrafast", {.preset = "ultrafast"}},
                                         RegionCase{"Superfast", {.preset = "superfast"}},
                                         RegionCase{"Interlaced", {}, "-vf setfield=tff -flags +ildct+ilme"},
                                         RegionCase{"TenBits", {.codec = OutputCodec::kH264}, kAsHdr},
                                         RegionCase{"Hevc", {.codec = OutputCodec::kHevc, .preset = "veryfast"}},
                                         RegionCase{"HevcUltrafast",
                                                    {.codec = OutputCodec::kHevc, .preset = "ultrafast"}},
                                         RegionCase{"HevcSuperfastTenBits", {.preset = "superfast"}, kAsHdr}),
                         testing::PrintToStringParamName());

TEST(Transcoder, KeepsHdrWithItsBitsAndItsMetadata) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "color=s=128x64:r=20:d=0.2,format=yuv420p10le,geq=500+floor(X/32):512:512", "-c:v",
          "libx265", "-preset", "ultrafast", "-vf",
          "setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc", "-x265-params",
          "lossless=1:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=900,"
          "300",
          folder / "in.mkv"});
  const auto metadata = [](const std::string& file) {
    const std::vector<std::string> values =
        Probe(file, "v",
              "frame_side_data=red_x,green_y,blue_x,white_point_y,min_luminance,max_luminance,max_content,max_average");
    return std::set(values.begin(), values.end());
  };
  ASSERT_EQ(metadata(folder / "in.mkv").size(), 8);
  for (const auto& [codec, name] : {std::pair{std::optional<OutputCodec>(), "hvc1"}, {OutputCodec::kH264, "avc1"}}) {
    ASSERT_OK(TranscodeAll(folder / "in.mkv", folder / "out.mp4", {.codec = codec, .preset = "veryfast", .crf = 1}));
    EXPECT_THAT(
        Probe(folder / "out.mp4", "v", "stream=codec_tag_string,pix_fmt,color_space,color_transfer,color_primaries"),
        ElementsAre(name, "yuv420p10le", "bt2020nc", "smpte2084", "bt2020"));
    const std::string bytes = ReadFile(folder / "out.mp4");
    EXPECT_TRUE(bytes.find("mdcv") < bytes.find("mdat") && bytes.find("clli") < bytes.find("mdat"));
    if (!codec) {  // This FFmpeg reads them from HEVC alone.
      EXPECT_EQ(metadata(folder / "out.mp4"), metadata(folder / "in.mkv"));
    }
    std::string raw = Ffmpeg({"-i", folder / "out.mp4", "-frames:v", "1", "-f", "rawvideo", "-"});
    const cv::Mat luma(64, 128, CV_16U, raw.data());
    for (int step = 0; step < 4; ++step)
      EXPECT_NEAR(cv::mean(luma.colRange(32 * step, 32 * step + 32))[0], 500 + step, 0.4);
  }
  ASSERT_OK(TranscodeAll(folder / "in.mkv", folder / "out.mp4", {.tone_map = true}));
  EXPECT_THAT(Probe(folder / "out.mp4", "v", "stream=codec_name,pix_fmt,color_space,color_transfer,color_primaries"),
              ElementsAre("h264", "yuv420p", "bt709", "bt709", "bt709"));
  EXPECT_EQ(ReadFile(folder / "out.mp4").find("mdcv"), std::string::npos);
}

TEST(Transcoder, KeepsAVariableRateWithBFrames) {
  const ScratchFolder folder;
  const std::string source = Convert(SamplePath("realshort.mp4"),
                                     "-an -frames:v 20 -vf scale=96:64,settb=1/1000,setpts=N*(N+7)*3 "
                                     "-fps_mode passthrough -enc_time_base 1/1000 -c:v mjpeg",
                                     folder / "in.mkv");
  for (const OutputCodec codec : {OutputCodec::kH264, OutputCodec::kHevc}) {
    ASSERT_OK(TranscodeAll(source, folder / "out.mp4", {.codec = codec, .preset = "veryfast"}));
    EXPECT_THAT(ProbeTimes(folder / "out.mp4"), TimesNear(ProbeTimes(source), 1e-6));
    EXPECT_THAT(Probe(folder / "out.mp4", "v", "frame=pict_type"), testing::Contains("B"));
  }
}

TEST(Transcoder, KeepsAConstantRateExactHoweverFewTheFrames) {
  // For short clips x265 reads a time that it never set, which is harmless in memory that happens to be zero.
  mallopt(M_PERTURB, 0xA5);
  const absl::Cleanup stop_perturbing = [] { mallopt(M_PERTURB, 0); };
  const ScratchFolder folder;
  for (const std::string frames : {"1", "2", "7"}) {
    Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=64x48:r=30000/1001", "-frames:v", frames, "-c:v", "ffv1",
            folder / frames + ".avi"});
    for (const OutputCodec codec : {OutputCodec::kH264, OutputCodec::kHevc}) {
      ASSERT_OK(TranscodeAll(folder / frames + ".avi", folder / "out.mp4", {.codec = codec, .preset = "veryfast"}));
      EXPECT_THAT(Probe(folder / "out.mp4", "v", "stream=avg_frame_rate,start_pts,nb_frames"),
                  ElementsAre("30000/1001", "0", frames));
    }
  }
}

TEST(Transcoder, PutsAnotherShapeBetweenBars) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "color=white:s=128x64:d=0.04", folder / "in.y4m"});
  ASSERT_OK(TranscodeAll(folder / "in.y4m", folder / "out.mp4", {.crf = 8, .size = {64, 64}}));
  cv::Mat3b expected(64, 64, cv::Vec3b::all(0));
  expected.rowRange(16, 48) = cv::Vec3b::all(255);
  EXPECT_LT(MeanDifference(DecodeWithFfmpeg(folder / "out.mp4", {64, 64}, 1).at(0), expected), 2);
}

TEST(Transcoder, KeepsItsSizeWhenTheSourcesChanges) {
  const ScratchFolder folder;
  const MediaPair pair = WriteMediaKind("SizeChange", folder.path());
  ASSERT_OK(TranscodeAll(pair.file, folder / "out.mp4"));
  const Picture last = ReadAll(folder / "out.mp4").frames.at(kPlainClipFrames - 1).picture;
  EXPECT_EQ(last.size, kPlainSize);
  EXPECT_LT(MeanDifference(Thumbnail(last), Thumbnail(ReadAll(pair.plain).frames.back().picture)), 2);
}

TEST(Transcoder, RefusesWhatItCannotWriteAndLeavesNoFile) {
  const ScratchFolder folder;
  const std::string clip = SamplePath("realshort.mp4");
  const auto refused = [](const char* text) { return StatusIs(absl::StatusCode::kInvalidArgument, text); };
  EXPECT_THAT(TranscodeAll(SamplePath("chelsea.png"), folder / "out.mp4").status(), refused("a still"));
  EXPECT_THAT(TranscodeAll(clip, folder / "out.mp4", {}, {300, 0, 100, 100}).status(), refused("inside the picture"));
  EXPECT_THAT(TranscodeAll(clip, folder / "out.mp4", {.codec = OutputCodec::kHevc, .size = {8, 8}}).status(),
              refused("16 pixels"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace fovea
