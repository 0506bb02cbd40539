#include "fovea/table/csv_writer.h"

#include <cmath>

#include "fovea/table/table_reader.h"
#include "tests/support/files.h"
#include "tests/support/status_matchers.h"

namespace fovea {
namespace {

TEST(CsvRow, WritesNumbersBareAndUnknownValuesEmpty) {
  EXPECT_EQ(CsvRow().Number(-1.256, 2).Number(-1e-9, 2).Number(NAN, 2).Number({}, 2).Integer(-3).Integer({}).Line(),
            "-1.26,0.00,,,-3,\n");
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
