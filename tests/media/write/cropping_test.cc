#include "tests/media/header_edits.h"
#include "tests/media/write/transcoding.h"

namespace fovea {
namespace {

TEST(Cropping, AStreamThatCropsItsLeftSideLosesAllOfThat) {
  const ScratchFolder folder;
  const std::string options = "-an -frames:v 1 -c:v libx264 -qp 0 ";
  const std::string cropped =
      Convert(SamplePath("realshort.mp4"), options + "-x264-params crop-rect=14,0,0,0", folder / "cropped.mp4");
  const std::string plain =
      Convert(SamplePath("realshort.mp4"), options + "-vf crop=iw-14:ih:14:0", folder / "plain.mp4");
  const Reading actual = ReadAll(cropped), expected = ReadAll(plain);
  ASSERT_EQ(actual.frames.size(), 1);
  ASSERT_EQ(expected.frames.size(), 1);
  EXPECT_EQ(std::to_string(actual.frames[0].picture.size.width), Probe(cropped, "v", "stream=width").at(0));
  EXPECT_EQ(MeanDifference(Thumbnail(actual.frames[0].picture), Thumbnail(expected.frames[0].picture)), 0);
}

// The file, a pipe of it and its encoded copy must all show what ffmpeg's `filters` make of `source`.
void ExpectCropped(const std::string& file, const std::string& source, const std::string& filters) {
  const ScratchFolder folder;
  const Picture expected =
      ReadAll(Convert(source, "-c:v ffv1 -vf " + filters, folder / "plain.mkv")).frames.at(0).picture;
  ASSERT_OK(TranscodeAll(file, folder / "encoded.mp4").status());
  for (const Reading& reading : {ReadAll(file), ReadAll(Pipe(file).path()), ReadAll(folder / "encoded.mp4")}) {
    EXPECT_OK(reading.status);
    ASSERT_EQ(reading.frames.size(), kPlainClipFrames);
    EXPECT_EQ(reading.frames[0].picture.geometry.DisplaySize(), expected.geometry.DisplaySize());
    EXPECT_LT(MeanDifference(Thumbnail(reading.frames[0].picture), Thumbnail(expected)), 4);  // Room for resampling.
  }
}

TEST(Cropping, ACleanApertureAppliesBeforeTheTurnAndTheStretch) {
  const ScratchFolder folder;
  const std::string plain = WritePlainClip(folder.path());
  std::string clap;  // 120x80, with its centre 48 to the left and 12 down.
  for (const int term : {240, 2, 80, 1, -48, 1, 24, 2}) clap += BigEndianBytes(term, 4);
  for (const auto& [options, turned, filters] :
       {std::tuple("", false, ""), {"", true, ",transpose=cclock"}, {"-aspect 32:9", false, ",setsar=2"}}) {
    SCOPED_TRACE(filters);
    const std::string file = Convert(plain, std::string("-c copy ") + options, folder / "clap.mov");
    if (turned) {  // ffmpeg's versions have no option for this in common.
      std::string movie = ReadFile(file), matrix;
      for (const int term : {0, -1, 0, 1, 0, 0}) matrix += BigEndianBytes(term * 65536, 4);
      WriteFile(file, movie.replace(movie.rfind("tkhd") + 44, matrix.size(), matrix));
    }
    EditSampleEntry(file, "avc1",
                    [&](const std::string& box) { return BoxOf("avc1", box.substr(8) + BoxOf("clap", clap)); });
    ExpectCropped(file, plain, std::string("crop=120:80:20:44") + filters);
  }
}

TEST(Cropping, AnMxfShowsItsDisplayWindow) {
  const ScratchFolder folder;
  const std::string source =
      Convert(WritePlainClip(folder.path()), "-vf setpts=N/25/TB -r 25 -c:v mpeg2video -q:v 2 -aspect 4:3",
              folder / "whole.mxf");
  std::string bytes = ReadFile(source);
  for (const auto& [tag, before, after] : {std::array{0x3209, 256, 192}, std::array{0x320A, 0, 16}}) {  // Width, left.
    const std::string item = BigEndianBytes(tag, 2) + BigEndianBytes(4, 2);
    bytes.replace(bytes.find(item + BigEndianBytes(before, 4)), 8, item + BigEndianBytes(after, 4));
  }
  WriteFile(folder / "window.mxf", bytes);
  ExpectCropped(folder / "window.mxf", source, "crop=192:144:16:0,setsar=1");
}

TEST(Cropping, MatroskasDisplaySizeIsThatOfTheCroppedPicture) {
  const ScratchFolder folder;
  const std::string plain = WritePlainClip(folder.path());
  const std::string file =
      Convert(plain, "-c copy -aspect 3:1 -write_crc32 0 -color_primaries bt709 -color_trc bt709 -colorspace bt709",
              folder / "crop.mkv");
  // The crop takes the place of the colour tags, and a Void element the rest of it.
  std::string bytes = ReadFile(file);
  const std::string crop = "\x54\xCC\x81\x14\x54\xDD\x81\x74\x54\xBB\x81\x40";
  const size_t colour = bytes.find("\x55\xB0"), spare = 3 + (bytes.at(colour + 2) & 0x7F) - crop.size();
  bytes.replace(colour, crop.size() + 2, crop + "\xEC" + static_cast<char>(0x80 + spare - 2));
  WriteFile(file, bytes);
  ExpectCropped(file, plain, "crop=120:80:20:64,setsar=2");
}

}  // namespace
}  // namespace fovea
