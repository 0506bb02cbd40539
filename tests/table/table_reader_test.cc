#include "src/table/csv/table_reader.h"

#include <algorithm>

#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

using absl::StatusCode;
using testing::ElementsAre;

// Each row of a table with the columns name and x, as "name=x".
absl::StatusOr<std::vector<std::string>> ReadPairs(std::string_view bytes, const TableOptions& options = {}) {
  const ScratchFolder folder;
  WriteFile(folder / "table.csv", bytes);
  const std::vector<std::string> names = {"name", "x"};
  FOVEA_ASSIGN_OR_RETURN(TableReader table, TableReader::Open(folder / "table.csv", names, options));
  FOVEA_ASSIGN_OR_RETURN(const Column name, table.Find("name"));
  FOVEA_ASSIGN_OR_RETURN(const Column x, table.Require({&names[1], 1}, "add it"));
  std::vector<std::string> pairs;
  while (table.Next()) pairs.push_back(fmt::format("{}={}", table.Text(name), table.Number(x)));
  FOVEA_RETURN_IF_ERROR(table.status());
  return pairs;
}

std::string Utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    for (const int shift : {big_endian ? 8 : 0, big_endian ? 0 : 8}) bytes += static_cast<char>(unit >> shift);
  }
  return bytes;
}

TEST(TableReader, ReadsEverySpellingOfOneTableAlike) {
  for (const std::string& bytes : std::vector<std::string>{
           "name,x\n010,1234.5\nb,-2\n",
           "name,x\r\n010,1234.5\r\nb,-2",
           "name,x\r010,1234.5\rb,-2\r",
           "\xEF\xBB\xBF\"name\",\"x\"\n\"010\",\"1,234.5\"\n\"b\",\"-2\"\n",
           "name;x\n010;1.234,5\nb;-2,0\n",
           "name\tx\n010\t1\u202F234,5\nb\t\u22122\n",
           "name|x\n010|1'234.5\nb|-2e0\n",
           "name   x\n 010  +1234.5\n   b      -2 \n",
           "name note x\n010 \"\" 1234.5\nb \"c d\" -2\n",
           "sep=:\nname:x\n010:1234.5\nb:-2\n",
           "Study 1, x and y\n\n X [px] , NAME ,\n1234.5 , 010 ,\n,,\n-2,b,,,\n",
           "name,x\n010,1234.5\n# second day\n\xEF\xBB\xBFName,X\nb,-2\n",
           ",name,x,remark\n0,010,1234.5\n1,b,-2,a 5\" screen\n",
           Utf16(u"name\tx\r\n010\t1234.5\r\nb\t-2\r\n", false),
           Utf16(u"name\tx\n010\t1234.5\nb\t-2\n", true),
       }) {
    SCOPED_TRACE(bytes);
    ASSERT_OK_AND_ASSIGN(const auto pairs, ReadPairs(bytes));
    EXPECT_THAT(pairs, ElementsAre("010=1234.5", "b=-2"));
  }
}

TEST(TableReader, KeepsRowsAndCharactersWholeAcrossPieces) {
  std::u16string text = u"name,x\n";
  for (char16_t i = 0; i < 60000; ++i) text += u"\"\U0001F441\n\U0001F441,\",7\r\n";
  ASSERT_OK_AND_ASSIGN(const auto pairs, ReadPairs(Utf16(text + u"abc,8", false)));
  EXPECT_EQ(std::ranges::count(pairs, "\U0001F441\n\U0001F441,=7"), 60000);
  EXPECT_EQ(pairs.back(), "abc=8");
}

TEST(TableReader, GivesNanForMissingValuesButLeavesTextAlone) {
  ASSERT_OK_AND_ASSIGN(const auto pairs, ReadPairs("name,x\nNA,\nb,.\nc,NA\nd,NaN\ne,#N/A\nf\n"));
  EXPECT_THAT(pairs, ElementsAre("NA=nan", "b=nan", "c=nan", "d=nan", "e=nan", "f=nan"));
}

TEST(TableReader, ReadsAnAmbiguousNumberAsTheOthersImply) {
  for (const auto& [bytes, first] : {std::pair{"name,x\na,1.234\n", "a=1.234"},
                                     {"name;x\na;1.234\nb;0.125\n", "a=1.234"},
                                     {"name;x\na;1.234\nb;12,5\n", "a=1234"},
                                     {"name;x;y\na;1,234;0,5\n", "a=1.234"},
                                     {"name;x;y\na;1,234;0,5\nb;7.5;1\n", "a=1234"}}) {
    ASSERT_OK_AND_ASSIGN(const auto pairs, ReadPairs(bytes));
    EXPECT_EQ(pairs.front(), first) << bytes;
  }
}

TEST(TableReader, AsksAboutAnAmbiguousNumberThatNothingDecides) {
  EXPECT_THAT(
      ReadPairs("name;x\na;7\nb;1.234\n"),
      StatusIs(StatusCode::kInvalidArgument,
               R"(table.csv, line 3: x is "1.234", which may mean 1.234 or 1234; give TableOptions::decimal_mark)"));
  EXPECT_THAT(ReadPairs("name,x\na,\"1,234\"\n"), StatusIs(StatusCode::kInvalidArgument, "TableOptions::decimal_mark"));
  ASSERT_OK_AND_ASSIGN(const auto pairs, ReadPairs("name;x\nb;1.234\n", {.decimal_mark = ','}));
  EXPECT_THAT(pairs, ElementsAre("b=1234"));
}

TEST(TableReader, NamesWhatIsWrongAndWhere) {
  for (const auto& [bytes, message] : std::vector<std::pair<std::string, std::string>>{
           {"title\r\n\r\nname,x\r\n\"a\r\nb\",1\r\nc,12px\r\n", R"(line 6: x is "12px", which is not a number)"},
           {"name,x\na,inf\n", R"(x is "inf")"},
           {"name,x\na,1.23.4\n", R"(x is "1.23.4")"},
           {"name,x\na,12,5\n", "line 2: the row has 3 cells"},
           {"name,x\na,1\n\"b,2\nc,3\n", "line 3: a quote is never closed"},
           {"name;y\na;1\n", R"(line 1: the header has no column "x", only: name, y; add it)"},
           {"name,x_,X_\na,1,2\n", R"(columns 2 ("x_") and 3 ("X_") both match)"},
           {"\n\n", "no header"},
           {"PK\3\4rest", "workbook"},
           {std::string("n\0a\0m\0e\0", 8), "UTF-8"},
           {Utf16(u"name,x\na,1\n", false) + "x", "damaged"},
       }) {
    EXPECT_THAT(ReadPairs(bytes), StatusIs(StatusCode::kInvalidArgument, message));
  }
}

TEST(TableReader, KeepsToItsLimits) {
  EXPECT_OK(ReadPairs("name,x\na,1\n", {.max_bytes = 11}));
  EXPECT_THAT(ReadPairs("name,x\na,1\n" + std::string(200'000, '\n'), {.max_bytes = 10}),
              StatusIs(StatusCode::kResourceExhausted, "its 200011 bytes are past the limit of 10"));
  for (const char filler : {'a', ','}) {
    EXPECT_THAT(ReadPairs("name,x\n" + std::string(2 * kMebibyte, filler)),
                StatusIs(StatusCode::kResourceExhausted, "line 2: the row is longer than"));
  }
}

}  // namespace
}  // namespace fovea
