#include <map>

#include <fmt/ranges.h>
#include <opencv2/imgproc.hpp>

#include "tests/e2e/programs.h"

namespace fovea {
namespace {

// Rows by their first cells, joined with commas.
std::map<std::string, Words> RowsByKey(const std::string& csv, int key_cells) {
  std::map<std::string, Words> rows;
  for (const std::string& line : Lines(csv)) {
    const Words cells = absl::StrSplit(line, ',');
    rows[fmt::format("{}", fmt::join(cells.begin(), cells.begin() + key_cells, ","))] =
        Words(cells.begin() + key_cells, cells.end());
  }
  return rows;
}

constexpr int kScoredFrames = 12;
constexpr int kNssColumn = 4;

// A clip of 320x240 whose four observers look near `place`.
void AddWatchedClip(const ScratchFolder& data, const std::string& name, cv::Point place, const std::string& filter) {
  ShortClip(data / (name + ".mp4"), kScoredFrames, {"-an", "-vf", filter});
  std::string table = "frame,observer,x,y\n";
  for (int i = 0; i < 4 * kScoredFrames; ++i)
    table += fmt::format("{},{},{}.5,{}.5\n", i / 4, i % 4, place.x + i % 4 * 3, place.y + i / 4);
  WriteFile(data / (name + ".gaze.csv"), table);
}

void WriteNpy(const std::string& file, const std::string& type, const std::string& shape,
              const std::vector<cv::Mat>& maps) {
  std::string bytes =
      std::string("\x93NUMPY\x01\x00\x76\x00", 10) +
      fmt::format("{:117}\n", fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, shape));
  for (const cv::Mat& map : maps) bytes.append(map.ptr<char>(), map.total() * map.elemSize());
  WriteFile(file, bytes);
}

class ScoreCommand : public testing::Test {
 protected:
  void SetUp() override {
    AddWatchedClip(data, "<script>alert(1)<", {60, 50}, "null");
    AddWatchedClip(data, "=1+1", {200, 150}, "hflip");
  }
  Outcome Score(const Words& flags) { return Fovea(Words{"score", data.path()} + flags); }

  ScratchFolder data;
  ScratchFolder out;
};

TEST_F(ScoreCommand, SaysWhyAFileCannotHaveItsName) {
  EXPECT_THAT(Score({"--frames", "-"}).err, testing::HasSubstr("cannot go to standard output"));
  EXPECT_THAT(Score({"--report", out / "x.csv"}).err, testing::HasSubstr("writes a .html file"));
}

TEST_F(ScoreCommand, PrintsTheTableSaysWhatItMeasuredAndKeepsNamesAsText) {
  const Outcome outcome = Score({"--model", "gbvs,center,human", "--sigma", "9", "--baseline", "center", "--report",
                                 out / "r.html", "--frames", out / "frames.csv", "--intervals", out / "intervals.csv"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Words lines = Lines(outcome.out);
  ASSERT_EQ(lines.size(), 10);
  EXPECT_EQ(lines[0], "item,model,auc,auc_judd,auc_borji,sauc,nss,cc,sim,kl,ig");
  EXPECT_THAT(lines[7], testing::StartsWith("mean,gbvs,"));
  for (const char* stated : {"sigma of 9 px", "over the model center", "Scored 96 rows", "no noise added"})
    EXPECT_THAT(outcome.err, HasSubstr(stated));

  auto rows = RowsByKey(outcome.out, 2);
  const auto nss = [&](const std::string& key) { return std::stod(rows.at(key).at(kNssColumn)); };
  EXPECT_NEAR(nss("mean,gbvs"), (nss("'=1+1,gbvs") + nss("<script>alert(1)<,gbvs")) / 2, 2e-6);
  EXPECT_NEAR(std::stod(rows["mean,center"].back()), 0, 1e-5);
  EXPECT_GT(nss("mean,human"), 5);

  double sum = 0;
  for (const auto& [key, cells] : RowsByKey(ReadFile(out / "frames.csv"), 4)) {
    if (key.starts_with("'=1+1,") && key.ends_with(",gbvs")) sum += std::stod(cells.at(kNssColumn));
  }
  EXPECT_NEAR(sum / kScoredFrames, nss("'=1+1,gbvs"), 2e-6);
  EXPECT_NEAR(std::stod(RowsByKey(ReadFile(out / "intervals.csv"), 3).at("gbvs,center,nss").at(0)),
              nss("mean,gbvs") - nss("mean,center"), 2e-6);

  const std::string report = ReadFile(out / "r.html");
  for (const char* part : {"&lt;script&gt;alert(1)&lt;", "data:image/png;base64,iVBOR", "<circle"})
    EXPECT_TRUE(report.find(part) != std::string::npos) << part;
  for (const char* part : {"<script", "http:", "https:", "{{"})
    EXPECT_TRUE(report.find(part) == std::string::npos) << part;
}

TEST_F(ScoreCommand, TreatsOutsideMapsExactlyAsItsOwn) {
  ASSERT_EQ(Fovea({"predict", data.path(), "--model", "gbvs", "--write", "maps", "--out", out / "plain"}).exit_code, 0);
  std::filesystem::create_directory(out / "log");
  for (const std::string name : {"<script>alert(1)<", "=1+1"}) {
    std::vector<cv::Mat> logs;
    for (const cv::Mat1f& map : ReadMaps(out / ("plain/" + name + ".maps.npy")))
      cv::log(cv::Mat1d(map) + 1e-300, logs.emplace_back());
    WriteNpy(out / ("log/" + name + ".npy"), "<f8",
             fmt::format("{}, 1, {}, {}", logs.size(), logs[0].rows, logs[0].cols), logs);
  }
  const ServerProcess server;
  const Words outside = {"--maps",      "copy=" + (out / "plain"), "--maps", "log=" + (out / "log"),
                         "--maps-kind", "density,log-density"};
  const Outcome outcome = Score(outside + Words{"--model", "gbvs", "--server", server.address()});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  auto rows = RowsByKey(outcome.out, 2);
  EXPECT_EQ(rows["mean,copy"], rows["mean,gbvs"]);
  EXPECT_EQ(RowsByKey(Score(outside + Words{"--threads", "1"}).out, 2)["mean,copy"], rows["mean,gbvs"]);
  for (size_t i = 0; i < 9; ++i)
    EXPECT_NEAR(std::stod(rows["mean,log"].at(i)), std::stod(rows["mean,gbvs"].at(i)), 1e-3);
}

TEST_F(ScoreCommand, RefusesMapsThatDoNotFit) {
  const Words flags = {"--maps", "mine=" + (out / ""), "--maps-kind", "density"};
  const auto failure = [&](const std::string& shape, const cv::Mat1f& map, int count) {
    for (const std::string name : {"<script>alert(1)<", "=1+1"})
      WriteNpy(out / (name + ".npy"), "<f4", shape, std::vector<cv::Mat>(count, map));
    const Outcome outcome = Score(flags);
    EXPECT_TRUE(outcome.exit_code == 1 && outcome.out.empty());
    return outcome.err;
  };
  EXPECT_THAT(Score(flags).err, HasSubstr("has no maps for"));
  const cv::Mat1f small = cv::Mat1f::eye(6, 8);
  EXPECT_THAT(failure("11, 6, 8", small, 11), HasSubstr("11 maps for 12 frames"));
  EXPECT_THAT(failure("13, 6, 8", small, 13), HasSubstr("13 maps for 12 frames"));
  EXPECT_THAT(failure("12, 6, 8", small, 5), HasSubstr("truncated"));
  EXPECT_THAT(failure("12, 6, 8", -small, 12), HasSubstr("log density"));
  EXPECT_THAT(failure("12, 320, 240", cv::Mat1f::eye(320, 240), 12), HasSubstr("transposed"));
  EXPECT_THAT(failure("12, 8, 6", cv::Mat1f::eye(8, 6), 12), HasSubstr("transposed"));
  EXPECT_EQ(Score({"--maps", "mine=" + (out / "")}).exit_code, 2);
  EXPECT_THAT(Score(flags + Words{"--frames", out / "=1+1.npy"}).err, HasSubstr("is an input"));
  EXPECT_THAT(Score({"--report", out.path()}).err, HasSubstr("not a folder"));
  EXPECT_EQ(Score({"--report", out / "a", "--frames", out / "./a"}).exit_code, 2);
  const std::string table = ReadFile(data / "=1+1.gaze.csv");
  EXPECT_THAT(Score({"--frames", data / "=1+1.gaze.csv"}).err, HasSubstr("is an input"));
  EXPECT_EQ(ReadFile(data / "=1+1.gaze.csv"), table);
}

TEST_F(ScoreCommand, LeavesOutBlinksAtTheOriginAndIgnoresTheOrderOfRows) {
  const Words flags = {"--model", "center,human"};
  const std::string clean = Score(flags).out;
  Words rows = Lines(ReadFile(data / "=1+1.gaze.csv"));
  std::reverse(rows.begin() + 1, rows.end());
  rows.insert(rows.end(), {"3,7,0,0", "4,7,0,0"});
  WriteFile(data / "=1+1.gaze.csv", fmt::format("{}\n", fmt::join(rows, "\n")));
  const Outcome outcome = Score(flags);
  EXPECT_EQ(outcome.out, clean);
  EXPECT_THAT(outcome.err, HasSubstr("2 lost"));
}

TEST_F(ScoreCommand, RefusesGazeForSeveralClipsUnderAnUnknownColumn) {
  WriteFile(out / "gaze.csv", "frame,shown,x,y\n0,a.mp4,10,10\n11,b.mp4,20,20\n");
  EXPECT_THAT(Fovea({"score", data / "=1+1.mp4", "--gaze", out / "gaze.csv"}).err,
              HasSubstr("--stimulus-column \"shown\""));
}

TEST_F(ScoreCommand, NamesTheWinnerOfThePapersSearchAndFailsIfItCannotPrint) {
  const Outcome search = Score({"--model", "paper-search"});
  auto rows = RowsByKey(search.out, 2);
  std::erase_if(rows, [](const auto& row) { return !row.first.starts_with("mean,"); });
  ASSERT_EQ(rows.size(), 18);
  const auto best = std::ranges::max_element(rows, {}, [](const auto& row) { return std::stod(row.second.at(0)); });
  const std::string weights = search.err.substr(search.err.find(best->first.substr(5) + ": --model "));
  const std::string model = Lines(weights.substr(weights.find("achanta="))).at(0);
  EXPECT_EQ(RowsByKey(Score({"--model", model}).out, 2).at("mean," + model), best->second);
  EXPECT_EQ(RunProgram(Words{"sh", "-c", "exec \"$@\" >/dev/full", "-"} +
                       FoveaCommand({"score", data.path(), "--model", "center"}))
                .exit_code,
            1);
}

TEST(ScoreStills, ReadsEveryBitOfAPictureOfAMap) {
  const ScratchFolder folder;
  std::filesystem::create_directories(folder / "data/images");
  std::filesystem::copy(SamplePath("chelsea.png"), folder / "data/images/cat.png");
  WriteFile(folder / "data/fixations.csv",
            "image,observer,order,x,y,duration_ms\ncat,1,1,300,100,200\ncat,2,1,400,200,200\n");
  cv::Mat1w ramp(300, 451);
  for (int x = 0; x < ramp.cols; ++x) ramp.col(x) = x;  // Eight bits would leave two or three levels of it.
  WriteFile(folder / "raw", {ramp.ptr<char>(), 2 * ramp.total()});
  Ffmpeg({"-f", "rawvideo", "-pix_fmt", "gray16le", "-s", "451x300", "-i", folder / "raw", folder / "cat.png"});
  const Words score = {"score", folder / "data", "--maps-kind", "saliency", "--maps"};
  const Outcome outcome = Fovea(score + Words{"ramp=" + (folder / "")});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Words row = RowsByKey(outcome.out, 2).at("cat,ramp");
  EXPECT_NEAR(std::stod(row.at(0)), 350.5 / 451, 1e-6);
  EXPECT_NEAR(std::stod(row.at(kNssColumn)), (350 - 225) / std::sqrt((451 * 451 - 1) / 12.0), 1e-6);
  EXPECT_EQ(row.at(3), "");  // Shuffled AUC needs a second item.
  EXPECT_THAT(Fovea(score + Words{"drawn=" + SamplePath("astronaut.png")}).err, HasSubstr("in colour"));
}

}  // namespace
}  // namespace fovea
