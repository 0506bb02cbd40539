#include <opencv2/imgproc.hpp>

#include "src/media/compose/lanczos.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

const TranscodeOptions kFinePortrait = {.preset = "ultrafast", .crf = 1, .size = {144, 256}};

std::array<cv::Mat, 3> FirstPlanes(const std::string& file) {
  const Reading reading = ReadAll(file);
  std::array<cv::Mat, 3> planes;
  for (size_t i = 0; i < planes.size(); ++i) planes[i] = reading.frames.at(0).picture.planes[i].clone();
  return planes;
}

TEST(Lanczos, FollowsASmoothWaveBetweenItsSamples) {
  const auto wave = [](double x, double y) { return 500 + 300 * std::sin(x / 5) * std::cos(y / 7); };
  cv::Mat1w plane(70, 90);
  plane.forEach([&](uint16_t& sample, const int* at) { sample = cvRound(wave(at[1] + 0.5, at[0] + 0.5)); });
  const cv::Rect2d part(10.3, 7.75, 60.4, 50.1);
  for (const cv::Size size : {cv::Size(109, 90), cv::Size(33, 31)}) {
    const cv::Mat1w result(size);
    ResampleLanczos(plane, part, 1023, result);
    for (int y = 5; y < size.height - 5; ++y) {
      for (int x = 5; x < size.width - 5; ++x) {
        const double expected =
            wave(part.x + (x + 0.5) * part.width / size.width, part.y + (y + 0.5) * part.height / size.height);
        ASSERT_NEAR(result(y, x), expected, 4) << size << x << ", " << y;
      }
    }
  }
}

TEST(Lanczos, NeitherAliasesNorBleedsNorOverflows) {
  cv::Mat1w stripes(40, 300), small(5, 31), large(9, 50);
  stripes.forEach([](uint16_t& sample, const int* at) { sample = at[1] >= 200 ? 1023 : 1000 * (at[1] % 2); });
  ResampleLanczos(stripes, {0, 0, 200, 40}, 1023, small);
  EXPECT_LT(cv::norm(small.colRange(2, 29), cv::Mat1w(5, 27, 500), cv::NORM_INF), 5);
  ResampleLanczos(stripes, {200, 0, 20, 1}, 1023, large);
  EXPECT_EQ(cv::countNonZero(large != 1023), 0);
  ResampleLanczos(stripes, {190, 0, 20, 40}, 1023, large);
  EXPECT_EQ(cv::norm(large, cv::NORM_INF), 1023);
}

TEST(Panes, MatchFfmpegsCropScaleStackAndOverlay) {
  const ScratchFolder folder;
  const std::string clip = WritePlainClip(folder.path());
  const Composition shown = {{{{20, 30, 90, 80}, {0, 0, 1, 0.5}},
                              {{90, 0, 162, 144}, {0, 0.5, 1, 0.5}},
                              {{0, 100, 216, 32}, {0.125, 0.75, 0.75, 0.0625}}}};
  ASSERT_OK(TranscodePanes(clip, folder / "ours.mp4", kFinePortrait, [&](int) { return shown; }));
  const std::string theirs = Convert(clip,
                                     "-filter_complex [0]crop=90:80:20:30,scale=144:128:flags=lanczos[a];"
                                     "[0]crop=162:144:90:0,scale=144:128:flags=lanczos[b];"
                                     "[0]crop=216:32:0:100,scale=108:16:flags=lanczos[c];"
                                     "[a][b]vstack[d];[d][c]overlay=18:192,setsar=1 -frames:v 1 -c:v ffv1",
                                     folder / "theirs.mkv");
  const auto actual = FirstPlanes(folder / "ours.mp4"), expected = FirstPlanes(theirs);
  for (size_t i = 0; i < actual.size(); ++i) EXPECT_LT(MeanDifference(actual[i], expected[i]), 0.6) << i;
}

TEST(Panes, ASlowPanMovesEvenlyInLightAndColour) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i",
          "color=s=128x64:r=20:d=0.6,format=yuv420p,"
          "geq='16+200*exp(-pow(X-50,2)/18)':'128+100*exp(-pow(2*X-50,2)/50)':128",
          folder / "bar.y4m"});
  const std::string clip = Convert(folder / "bar.y4m", "-chroma_sample_location left -c:v ffv1", folder / "bar.mkv");
  ASSERT_OK(TranscodePanes(clip, folder / "pan.mp4", kFinePortrait,
                           [](int frame) { return Composition{{{{30 + 0.2 * frame, 0, 36, 64}}}}; }));
  const Reading result = ReadAll(folder / "pan.mp4");
  ASSERT_EQ(result.frames.size(), 12);
  const auto centre = [](const cv::Mat& plane, int ground) {
    const cv::Moments moments = cv::moments(cv::Mat(plane - ground));
    return moments.m10 / moments.m00;
  };
  for (int frame = 0; frame < 12; ++frame) {
    const double expected = 4 * (50.5 - 30 - 0.2 * frame) - 0.5;
    EXPECT_NEAR(centre(result.frames[frame].picture.planes[0], 20), expected, 0.1) << frame;
    EXPECT_NEAR(2 * centre(result.frames[frame].picture.planes[1], 132), expected, 0.3) << frame;
  }
}

TEST(Panes, LieOnBlackOrOnTheirOwnBlurredAndDimmedPicture) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "color=s=256x144:r=20:d=0.1,format=yuv420p,geq='116+80*mod(floor(X/2),2)':168:128",
          folder / "stripes.y4m"});
  for (const Backdrop backdrop : {Backdrop::kBlack, Backdrop::kBlur}) {
    const Composition fit = {{{{0, 0, 256, 144}, {0, 0.34375, 1, 0.3125}}}, backdrop};
    ASSERT_OK(TranscodePanes(folder / "stripes.y4m", folder / "fit.mp4", kFinePortrait, [&](int) { return fit; }));
    const auto [luma, blue, red] = FirstPlanes(folder / "fit.mp4");
    const double kept = backdrop == Backdrop::kBlur ? 0.55 : 0;
    cv::Scalar mean, deviation;
    cv::meanStdDev(luma.rowRange(0, 88), mean, deviation);
    EXPECT_NEAR(mean[0], 16 + kept * 140, 1.5);
    EXPECT_LT(deviation[0], 2);
    EXPECT_NEAR(cv::mean(blue.rowRange(84, 128))[0], 128 + kept * 40, 1);
    EXPECT_NEAR(cv::mean(luma.rowRange(88, 168))[0], 156, 1);
  }
}

TEST(Panes, KeepTheTenBitsOfHdr) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "color=s=128x64:r=20:d=0.1,format=yuv420p10le,geq=501+floor(X/64):512:512", "-vf",
          "setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc", "-c:v", "ffv1",
          folder / "in.mkv"});
  TranscodeOptions options = kFinePortrait;
  options.codec = OutputCodec::kH264;
  const Composition stack = {{{{0.5, 0, 54, 48}, {0, 0, 1, 0.5}}, {{70, 0, 54, 48}, {0, 0.5, 1, 0.5}}}};
  ASSERT_OK(TranscodePanes(folder / "in.mkv", folder / "out.mp4", options, [&](int) { return stack; }));
  EXPECT_THAT(Probe(folder / "out.mp4", "v", "stream=pix_fmt,color_transfer"),
              testing::ElementsAre("yuv420p10le", "smpte2084"));
  std::string bytes = Ffmpeg({"-i", folder / "out.mp4", "-frames:v", "1", "-f", "rawvideo", "-"});
  const cv::Mat luma(256, 144, CV_16U, bytes.data());
  EXPECT_NEAR(cv::mean(luma.rowRange(0, 128))[0], 501, 0.3);
  EXPECT_NEAR(cv::mean(luma.rowRange(128, 256))[0], 502, 0.3);
}

TEST(Panes, TakeTheirQuantiserOffsetsAlong) {
  const ScratchFolder folder;
  Ffmpeg({"-f", "lavfi", "-i", "color=gray:s=256x64:r=20:d=0.2,noise=c0s=40:c0f=t", folder / "noise.y4m"});
  // The right end, which is coarse, goes on top.
  const Composition stack = {{{{192, 0, 64, 64}, {0, 0, 1, 0.5}}, {{0, 0, 64, 64}, {0, 0.5, 1, 0.5}}}};
  ASSERT_OK_AND_ASSIGN(const auto transcoder,
                       Transcoder::Open(folder / "noise.y4m", {}, folder / "out.mp4", {.crf = 14, .size = {64, 128}}));
  const Reading before = ReadAll(folder / "noise.y4m");
  for (const TimedPicture& frame : before.frames) {
    ASSERT_OK(transcoder->reader().Next());
    ASSERT_OK(transcoder->Write({frame.time, stack, (cv::Mat1f(1, 8) << -6, -6, -6, -6, 6, 6, 6, 6)}));
  }
  ASSERT_OK(transcoder->Finish());
  ASSERT_OK(transcoder->Commit());
  const cv::Mat after = FirstPlanes(folder / "out.mp4")[0];
  const auto error = [&](int pane) {
    return cv::norm(before.frames[0].picture.planes[0](stack.panes[pane].source), after({0, 64 * pane, 64, 64}));
  };
  EXPECT_NEAR(20 * std::log10(error(0) / error(1)), 12, 3);
}

}  // namespace
}  // namespace fovea
