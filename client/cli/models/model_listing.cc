#include "client/cli/models/model_listing.h"

#include <algorithm>
#include <set>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/chrono.h>
#include <fmt/compile.h>
#include <fmt/ranges.h>

#include "fovea/base/status.h"
#include "fovea/client/models.h"
#include "src/payload/model.h"
#include "src/table/csv/csv_writer.h"

namespace fovea {
namespace {

// The header waits for the first row, so that a command that fails at once prints no table.
class TablePrinter {
 public:
  TablePrinter(Console& console, std::string_view header) : console_(console), header_(header) {}
  ~TablePrinter() { Flush(); }

  void Print(const CsvRow& row) {
    constexpr size_t kBytesAtOnce = 1 << 16;
    if (!header_.empty()) console_.Result(std::exchange(header_, {}));
    lines_ += row.Line();
    if (lines_.size() >= kBytesAtOnce) Flush();
  }

 private:
  void Flush() {
    if (!lines_.empty()) console_.Result(std::exchange(lines_, {}));
  }

  Console& console_;
  std::string_view header_;
  std::string lines_;
};

std::optional<int64_t> IfKnown(int64_t version) { return version == 0 ? std::nullopt : std::optional(version); }

// "a=1 b=2". Protobuf's maps come in no order.
template <typename Value>
std::string Pairs(const google::protobuf::Map<std::string, Value>& map) {
  std::vector<std::string> pairs;
  pairs.reserve(map.size());
  for (const auto& [key, value] : map) pairs.push_back(fmt::format(FMT_COMPILE("{}={}"), key, value));
  std::ranges::sort(pairs);
  return absl::StrJoin(pairs, " ");
}

std::string AliasesOf(const v1::Model& model, const v1::ModelVersion& version) {
  std::set<std::string> aliases;
  for (const auto& [alias, number] : model.aliases()) {
    if (number == version.version()) aliases.insert(alias);
  }
  return absl::StrJoin(aliases, " ");
}

std::string CreationTime(const v1::ModelVersion& version) {
  return version.has_create_time() ? fmt::format("{:%FT%TZ}", fmt::gmtime(version.create_time().seconds())) : "";
}

}  // namespace

absl::Status PrintModels(const CommandContext& context) {
  TablePrinter table(context.console, "name,kind,source,default,latest,versions,aliases,etag");
  return ForEachModel(context.connection, [&](const v1::Model& model) {
    const auto by_default = model.aliases().find(std::string(kDefaultAlias));
    table.Print(CsvRow()
                    .Text(model.name())
                    .Text(model.kind())
                    .Text(model.built_in() ? "built-in" : "stored")
                    .Integer(IfKnown(by_default == model.aliases().end() ? 0 : by_default->second))
                    .Integer(model.latest_version())
                    .Integer(model.version_count())
                    .Text(Pairs(model.aliases()))
                    .Text(model.etag()));
  });
}

absl::Status PrintVersions(const CommandContext& context, const std::string& name) {
  TablePrinter table(context.console, "version,aliases,parent,created,bytes,sha256,scores");
  return ForEachVersion(context.connection, name, [&](const v1::Model& model, const v1::ModelVersion& version) {
    table.Print(CsvRow()
                    .Integer(version.version())
                    .Text(AliasesOf(model, version))
                    .Integer(IfKnown(version.parent_version()))
                    .Text(CreationTime(version))
                    .Integer(version.size_bytes())
                    .Text(version.sha256())
                    .Text(Pairs(version.scores())));
  });
}

absl::Status PrintVersion(const CommandContext& context, const std::string& reference) {
  FOVEA_ASSIGN_OR_RETURN(const v1::GetModelResponse found, GetModel(context.connection, reference));
  const v1::ModelVersion& version = found.version();
  // Further lines go under the first, and what is empty is left out.
  const auto print = [&](std::string_view label, const std::string& text) {
    for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
      context.console.Result(fmt::format("{:10}{}", std::exchange(label, {}), std::string(line)));
    }
  };
  print("model", IdOf(version).ToString());
  print("kind", version.kind() + (found.model().built_in() ? ", built in" : ""));
  print("aliases", AliasesOf(found.model(), version));
  if (version.parent_version() != 0) print("parent", VersionId{version.name(), version.parent_version()}.ToString());
  print("created", CreationTime(version));
  if (!version.sha256().empty()) print("size", fmt::format("{} bytes", version.size_bytes()));
  print("sha256", version.sha256());
  print("members", fmt::to_string(fmt::join(version.members(), " ")));
  print("settings", found.settings());
  print("training", version.training_summary());
  std::string scores;
  for (const auto& [name, value] : Scores(version.scores().begin(), version.scores().end())) {
    scores += fmt::format("{} {:.6g}\n", name, value);
  }
  print("scores", scores);
  return absl::OkStatus();
}

}  // namespace fovea
