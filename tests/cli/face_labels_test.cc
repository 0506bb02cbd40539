#include "client/cli/faces/face_labels.h"

#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

absl::StatusOr<std::vector<LabelledPicture>> FaceLabelsOf(std::string_view text) {
  const ScratchFolder scratch;
  WriteFile(scratch / "faces.csv", text);
  return ReadFaceLabels(scratch / "faces.csv");
}

TEST(FaceLabels, ReadsATableAsASpreadsheetSavesIt) {
  ASSERT_OK_AND_ASSIGN(const std::vector<LabelledPicture> pictures,
                       FaceLabelsOf("Our faces\r\n\r\n"
                                    "Image;Left;Top;Width;Height;Ignore;Left eye X;Left eye Y;Right eye X;Right eye Y;"
                                    "Mouth X;Mouth Y\r\n"
                                    "b.jpg;1,5;2;30;40;FALSE;8;15;22;15,5;15;30\r\n"
                                    "a.jpg;;;;;;;;;;;\r\n"
                                    "b.jpg;50;2;10;12;1;;;;;;\r\n"));
  ASSERT_EQ(pictures.size(), 2);
  EXPECT_TRUE(pictures[0].file.string().ends_with("/images/b.jpg"));
  ASSERT_EQ(pictures[0].labels.size(), 2);
  const FaceLabel &first = pictures[0].labels[0], &second = pictures[0].labels[1];
  EXPECT_EQ(first.face.box, cv::Rect2f(1.5, 2, 30, 40));
  EXPECT_EQ(first.face.right_eye, cv::Point2f(22, 15.5));
  EXPECT_TRUE(first.has_landmarks && !first.ignore);
  EXPECT_TRUE(!second.has_landmarks && second.ignore);
  EXPECT_TRUE(pictures[1].labels.empty());
}

TEST(FaceLabels, NamesTheLineAndTheCause) {
  for (const auto& [row, cause] : {std::pair("a.jpg,1,2,,4,0", "needs all"),
                                   {"a.jpg,1,2,-3,4,0", "more than 0"},
                                   {"a.jpg,1e30,2,3,4,0", "too large for a picture"},
                                   {"a.jpg,1,2,3,4,7", "0 or 1"},
                                   {",1,2,3,4,0", "file name"}}) {
    EXPECT_THAT(FaceLabelsOf(std::string("image,x,y,w,h,ignore\n") + row),
                testing::AllOf(StatusIs(absl::StatusCode::kInvalidArgument, cause),
                               StatusIs(absl::StatusCode::kInvalidArgument, "line 2")));
  }
  EXPECT_THAT(FaceLabelsOf("image,x,y\na.jpg,1,2"), StatusIs(absl::StatusCode::kInvalidArgument, "name the columns"));
}

}  // namespace
}  // namespace fovea
