#include "tests/store/fixture.h"

namespace fovea {
namespace {

TEST(Names, ThatCouldConfuseAShellAPathOrAListAreRefused) {
  for (const std::string& name :
       std::vector<std::string>{"", "-x", "@x", "a@1", "a=1", "a+b", "a,b", "a/b", "..", ".a", "a b", "a\n", "é",
                                std::string("a\0b", 3), std::string(65, 'a')}) {
    EXPECT_THAT(CheckModelName(name), StatusIs(Code::kInvalidArgument, "letters, digits")) << name;
  }
  EXPECT_OK(CheckModelName("2024_Lab-B.v2"));
  EXPECT_OK(CheckModelName(std::string(64, 'a')));
  EXPECT_THAT(CheckAlias("2nd"), StatusIs(Code::kInvalidArgument, "start with a letter"));
  EXPECT_THAT(CheckModelName("\x1b\xff"), StatusIs(Code::kInvalidArgument, R"('\x1b\xff')"));
}

TEST(Names, AReferenceMeansANumberOrAnAlias) {
  EXPECT_EQ(Reference("lab").alias, "default");
  EXPECT_EQ(Reference("lab").number, 0);
  EXPECT_EQ(Reference("lab@12").number, 12);
  EXPECT_EQ(Reference("lab@stable").alias, "stable");
  for (const char* text : {"lab@", "lab@0", "lab@-1", "lab@1x", "lab@1@2", "lab@99999999999999999999", "@1"}) {
    EXPECT_THAT(ModelReference::Parse(text), StatusIs(Code::kInvalidArgument, "")) << text;
  }
}

TEST(ModelCards, HoldPlainTextOnly) {
  const auto with_summary = [](std::string text) {
    return ModelCard{.kind = "toy", .summary = std::move(text)}.Validate();
  };
  EXPECT_OK(with_summary("σ = 1°\n\t日本 🙂"));
  for (const char* text : {"\x1b[2J", "\xff", "\xc3", "\xc0\x80", "\xc2\x9b", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_THAT(with_summary(text), StatusIs(Code::kInvalidArgument, "UTF-8"));
  }
  EXPECT_OK(with_summary(std::string(65536, 'a')));
  EXPECT_THAT(with_summary(std::string(65537, 'a')), StatusIs(Code::kInvalidArgument, "65536"));
  EXPECT_THAT((ModelCard{.kind = "toy", .scores = {{"\xff", 1}}}.Validate()),
              StatusIs(Code::kInvalidArgument, "score"));
}

}  // namespace
}  // namespace fovea
