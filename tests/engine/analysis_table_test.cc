#include "src/engine/analysis_table.h"

#include <set>

#include "src/engine/convert.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

TEST(AnalysisTable, HasEachAnalysisOfTheApiUnderItsName) {
  for (int value = 1; value <= v1::Analysis_MAX; ++value) {
    std::string name = v1::Analysis_Name(value).substr(std::string_view("ANALYSIS_").size());
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    v1::PredictOptions proto;
    proto.add_analyses(static_cast<v1::Analysis>(value));
    const absl::StatusOr<AnalyzerOptions> options = FromProto(proto);
    ASSERT_TRUE(options.ok()) << name << " has no line in src/engine/analysis_table.cc";
    EXPECT_THAT(options->analyses, testing::ElementsAre(name));
  }
}

TEST(AnalysisTable, HasNoAnalysisThatTheApiCannotAskFor) {
  v1::PredictOptions proto;
  for (int value = 1; value <= v1::Analysis_MAX; ++value) proto.add_analyses(static_cast<v1::Analysis>(value));
  proto.mutable_remembered()->set_name("any");
  proto.mutable_crop();
  ASSERT_OK_AND_ASSIGN(const AnalyzerOptions options, FromProto(proto));
  for (const AnalysisKind* kind : AnalysisTable()) EXPECT_THAT(options.analyses, testing::Contains(kind->facts().name));
}

TEST(AnalysisTable, ListsEachAnalysisOnceAndAfterThoseThatItNeeds) {
  std::set<std::string_view> earlier;
  for (const AnalysisKind* kind : AnalysisTable()) {
    EXPECT_THAT(kind->facts().needs, testing::IsSubsetOf(earlier)) << kind->facts().name;
    EXPECT_TRUE(earlier.insert(kind->facts().name).second) << kind->facts().name;
  }
}

}  // namespace
}  // namespace fovea
