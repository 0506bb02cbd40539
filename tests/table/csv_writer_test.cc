#include "src/table/csv/csv_writer.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <random>

#include "src/table/csv/table_reader.h"
#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

TEST(CsvRow, WritesNumbersBareAndUnknownValuesEmpty) {
  EXPECT_EQ(CsvRow().Number(-1.256, 2).Number(-1e-9, 2).Number(NAN, 2).Number({}, 2).Integer(-3).Integer({}).Line(),
            "-1.26,0.00,,,-3,\n");
}

TEST(CsvRow, RoundsAsPrintfDoes) {
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    // Every other one lies on or near a tie.
    const double size = std::pow(10, i % 19 - 2);
    const double value = size * (i % 2 == 0 ? std::uniform_real_distribution(1.0, 10.0)(random) : (i + 0.5) / 1000);
    const int decimals = static_cast<int>(random() % 7);
    std::array<char, 64> expected{};
    std::snprintf(expected.data(), expected.size(), "%.*f,%.*f\n", decimals, value, decimals, -1 - value);
    ASSERT_EQ(CsvRow().Number(value, decimals).Number(-1 - value, decimals).Line(), expected.data());
  }
}

TEST(CsvRow, KeepsFormulasAsText) {
  EXPECT_EQ(CsvRow().Text("=1+1").Text("+x").Text("-x").Text("@x").Text("a-b").Text("\t=1").Text("a;=1").Line(),
            "'=1+1,'+x,'-x,'@x,a-b,\"'\t=1\",\"a;=1\"\n");
}

TEST(CsvRow, TextComesBackFromTheReader) {
  const std::vector<std::string> texts = {"=1+1", "a,\"b\"\nc", "'quoted'", "<script>", ""};
  std::string csv = CsvRow().Text("name").Text("n").Line();
  for (const std::string& text : texts) csv += CsvRow().Text(text).Integer(1).Line();
  const ScratchFolder folder;
  WriteFile(folder / "table.csv", csv);

  ASSERT_OK_AND_ASSIGN(TableReader table, TableReader::Open(folder / "table.csv", {}, {}));
  ASSERT_OK_AND_ASSIGN(const Column name, table.Find("name"));
  std::vector<std::string> read;
  while (table.Next()) read.emplace_back(table.Text(name));
  EXPECT_EQ(read, texts);
}

}  // namespace
}  // namespace fovea
