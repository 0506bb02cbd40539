#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include <sqlite3.h>

#include "tests/store/fixture.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

class StateFile : public testing::Test {
 protected:
  Store Open() const { return Store(StateFolderDatabase(folder_)); }

  void RunSql(const char* sql) const {
    fs::create_directories(folder_);
    sqlite3* database = nullptr;
    sqlite3_open(file_.c_str(), &database);
    sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);  // As a program that crashed.
    EXPECT_EQ(sqlite3_exec(database, sql, nullptr, nullptr, nullptr), SQLITE_OK) << sqlite3_errmsg(database);
    sqlite3_close(database);
  }

  std::map<std::string, std::string> Checksums() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::directory_iterator(folder_)) files[entry.path()] = Sha256(ReadFile(entry.path()));
    return files;
  }

  void ExpectRefusedUntouched(Code code, const std::string& text) const {
    const auto before = Checksums();
    Store store = Open();
    for (const absl::Status& status : {store.ListModels("", 10).status(), store.Load(Reference("lab")).status(),
                                       store.Add(Addition("lab")).status(), store.DeleteModel("lab")}) {
      EXPECT_THAT(status, StatusIs(code, text));
      EXPECT_THAT(status, StatusIs(code, file_.string()));
    }
    EXPECT_EQ(Checksums(), before);
  }

  const ScratchFolder scratch_;
  const fs::path folder_ = scratch_ / "data/state";
  const fs::path file_ = folder_ / kStateFileName;
};

TEST_F(StateFile, OnlyAnAdditionMakesItAndForTheUserAlone) {
  Store store = Open();
  EXPECT_THAT(*store.ListModels("", 10), IsEmpty());
  EXPECT_THAT(store.Load(Reference("lab")), StatusIs(Code::kNotFound, "lab"));
  EXPECT_THAT(store.DeleteModel("lab"), StatusIs(Code::kNotFound, "lab"));
  EXPECT_THAT(store.Add(Addition("-lab")), StatusIs(Code::kInvalidArgument, "-lab"));
  EXPECT_TRUE(fs::is_empty(scratch_.path()));

  ASSERT_OK(store.Add(Addition("lab")));
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(file_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(Checksums().size(), 1);
}

TEST_F(StateFile, AFolderThatCannotBeIsReported) {
  WriteFile(scratch_ / "data", "a file");
  EXPECT_THAT(Open().CheckCanAdd("lab", "toy"), StatusIs(Code::kFailedPrecondition, "another state folder"));
  EXPECT_THAT(Store(StateFolderDatabase("")).Add(Addition("lab")), StatusIs(Code::kFailedPrecondition, "FOVEA_STATE"));
}

TEST_F(StateFile, ANewerOneIsLeftUntouchedWithItsLog) {
  Store running = Open();
  ASSERT_OK(running.Add(Addition("lab")));
  RunSql("PRAGMA user_version = 2; PRAGMA journal_mode = WAL; CREATE TABLE later (x)");
  ASSERT_TRUE(fs::exists(file_.string() + "-wal"));
  ExpectRefusedUntouched(Code::kFailedPrecondition, "use a newer fovea");
  EXPECT_THAT(running.Add(Addition("lab")), StatusIs(Code::kFailedPrecondition, "format 2"));
}

TEST_F(StateFile, TheLogOfARemovedOneIsNotPlayedIntoTheNext) {
  ASSERT_OK(Open().Add(Addition("old")));
  RunSql("PRAGMA journal_mode = WAL; UPDATE models SET etag = 'in the log'");
  fs::remove(file_);
  ASSERT_OK(Open().Add(Addition("lab", "new")));
  EXPECT_EQ(PayloadOf(Open(), "lab"), "new");
  EXPECT_THAT(Open().GetModel("old"), StatusIs(Code::kNotFound, "old"));
}

TEST_F(StateFile, AWriterLocksAtOnceAndAReaderBesideItDoesNotUndoThat) {
  ASSERT_OK(Open().Add(Addition("lab")));
  const std::unique_ptr<store::Database> database = StateFolderDatabase(folder_);
  ASSERT_OK_AND_ASSIGN(const auto writer, database->Begin(store::Access::kChange));
  EXPECT_EQ(PayloadOf(Open(), "lab"), "bytes");
  // This kind of query also sees the locks of its own process.
  struct flock held = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  const int descriptor = open(file_.c_str(), O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(fcntl(descriptor, F_OFD_GETLK, &held), 0);
  close(descriptor);
  EXPECT_EQ(held.l_type, F_WRLCK);
}

TEST_F(StateFile, ACommitSyncsTheRemovalOfItsJournal) {
  constexpr int kExtra = 3;
  const std::unique_ptr<store::Database> database = StateFolderDatabase(folder_);
  ASSERT_OK_AND_ASSIGN(const auto writer, database->Begin(store::Access::kAdd));
  EXPECT_EQ(writer->Query("PRAGMA synchronous", {}).value().at(0)[0].number, kExtra);
  EXPECT_EQ(writer->Query("PRAGMA journal_mode", {}).value().at(0)[0].bytes, "delete");
}

TEST_F(StateFile, AnotherProgramsIsLeftUntouched) {
  RunSql("PRAGMA journal_mode = WAL; PRAGMA user_version = 1; CREATE TABLE models (x)");
  ExpectRefusedUntouched(Code::kFailedPrecondition, "another program's");
}

TEST_F(StateFile, ADamagedOneIsLeftUntouched) {
  ASSERT_OK(Open().Add(Addition("lab", RandomBytes(30'000, 1))));
  const std::string whole = ReadFile(file_);
  for (const std::string& bytes :
       {std::string(), std::string("x"), RandomBytes(whole.size(), 2), whole.substr(0, 100),
        whole.substr(0, whole.size() / 2), whole.substr(0, 4096) + RandomBytes(whole.size() - 4096, 3)}) {
    WriteFile(file_, bytes);
    ExpectRefusedUntouched(Code::kDataLoss, "backup");
  }
}

TEST_F(StateFile, DamageAnywhereStopsWritesAndSparesReadsOfTheRest) {
  ASSERT_OK(Open().Add(Addition("lab")));
  ASSERT_OK(Open().Add(Addition("other", RandomBytes(30'000, 1))));
  std::string bytes = ReadFile(file_);
  constexpr size_t kPageBytes = 4096;
  bytes.replace(bytes.size() - 3 * kPageBytes, kPageBytes, kPageBytes, '\xff');
  WriteFile(file_, bytes);
  EXPECT_THAT(Open().Add(Addition("lab")), StatusIs(Code::kDataLoss, "integrity"));
  EXPECT_THAT(Open().Load(Reference("other")), StatusIs(Code::kDataLoss, "damaged"));
  EXPECT_EQ(PayloadOf(Open(), "lab"), "bytes");
  EXPECT_TRUE(ReadFile(file_) == bytes);
}

TEST_F(StateFile, AVersionThatFailsItsChecksumIsNotServedAndCanBeDeleted) {
  ASSERT_OK(Open().Add({"lab", {.kind = "toy", .summary = "the summary"}, "the payload"}));
  ASSERT_OK(Open().Add(Addition("lab")));
  const std::string whole = ReadFile(file_);
  for (const char* part : {"the summary", "the payload"}) {
    std::string bytes = whole;
    bytes.at(bytes.find(part)) ^= 1;
    WriteFile(file_, bytes);
    EXPECT_THAT(Open().Load(Reference("lab@1")), StatusIs(Code::kDataLoss, "lab@1 is damaged"));
    EXPECT_TRUE(ReadFile(file_) == bytes);
    EXPECT_OK(Open().DeleteVersion({"lab", 1}));
    EXPECT_THAT(NumbersOf(Open(), "lab"), ElementsAre(2));
  }
}

TEST_F(StateFile, NoFlippedByteGivesAWrongVersion) {
  ASSERT_OK_AND_ASSIGN(const Version added, Open().Add(Addition("lab", "the payload")));
  const std::string whole = ReadFile(file_);
  int refused = 0;
  for (size_t i = 0; i < whole.size(); ++i) {
    if (whole[i] == 0) continue;  // Most of the file, and nearly all unused.
    std::string bytes = whole;
    bytes[i] = static_cast<char>(bytes[i] ^ (1 << i % 8));
    std::fstream(file_) << bytes;  // Truncating first would wait for the disk.
    const absl::StatusOr<LoadedVersion> loaded = Open().Load(Reference("lab"));
    refused += loaded.ok() ? 0 : 1;
    ASSERT_TRUE(!loaded.ok() || (loaded->version == added && loaded->payload == "the payload")) << i;
    ASSERT_TRUE(ReadFile(file_) == bytes) << i;
  }
  EXPECT_GT(refused, 200);
}

}  // namespace
}  // namespace fovea
