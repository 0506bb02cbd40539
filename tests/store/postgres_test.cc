#include "src/store/postgres/postgres.h"

#include "tests/store/fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/postgres_server.h"

namespace fovea {
namespace {

class Postgres : public testing::Test {
 protected:
  PostgresOptions Options(double timeout_seconds = 60) const {
    return {server_.url(), server_.password_file(), timeout_seconds};
  }

  PostgresServer server_;
  Store store_{PostgresDatabase(Options())};
};

TEST_F(Postgres, KeepsWhatItAcknowledgedThroughACrash) {
  server_.Sql("ALTER DATABASE postgres SET synchronous_commit = off");
  ASSERT_OK(store_.Add(Addition("lab", "one")));
  server_.Crash();
  EXPECT_THAT(store_.Add(Addition("lab", "two")), StatusIs(Code::kUnavailable, "the database is unavailable"));
  server_.Start();
  ASSERT_OK(store_.Add(Addition("lab", "three")));
  server_.Crash();
  server_.Start();
  EXPECT_EQ(PayloadOf(store_, "lab@1"), "one");  // With no error from the session that the restart broke.
  EXPECT_EQ(PayloadOf(store_, "lab@2"), "three");
}

TEST_F(Postgres, PassesOverAStandbyAmongItsHosts) {
  PostgresServer standby;
  standby.Crash();
  WriteFile(std::filesystem::path(standby.password_file()).replace_filename("data/standby.signal"), "");
  standby.Start();
  ASSERT_EQ(standby.Sql("SELECT pg_is_in_recovery()"), "t\n");
  PostgresOptions both = Options();
  both.url = standby.url().substr(0, standby.url().rfind('/')) + "," + both.url.substr(both.url.find('@') + 1);
  ASSERT_OK(Store(PostgresDatabase(both)).Add(Addition("lab", "one")));
  EXPECT_EQ(PayloadOf(store_, "lab"), "one");
}

TEST_F(Postgres, SortsErrorsByTheirStateAndKeepsNoticesOffStandardError) {
  const std::unique_ptr<store::Database> database = PostgresDatabase(Options());
  const auto raise = [&](const std::string& what) {
    return database->Begin(store::Access::kAdd).value()->Run("DO $$ BEGIN RAISE " + what + "; END $$", {});
  };
  const std::map<std::string, Code> codes = {{"query_canceled", Code::kUnavailable},
                                             {"read_only_sql_transaction", Code::kUnavailable},
                                             {"too_many_connections", Code::kUnavailable},
                                             {"disk_full", Code::kResourceExhausted},
                                             {"deadlock_detected", Code::kAborted},
                                             {"lock_not_available", Code::kAborted},
                                             {"insufficient_privilege", Code::kFailedPrecondition},
                                             {"undefined_column", Code::kDataLoss},
                                             {"data_corrupted", Code::kDataLoss},
                                             {"division_by_zero", Code::kInternal}};
  for (const auto& [condition, code] : codes) EXPECT_THAT(raise(condition), StatusIs(code, condition));
  testing::internal::CaptureStderr();
  EXPECT_OK(raise("WARNING 'unasked'"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Postgres, GivesUpOnAHungServer) {
  Store hasty(PostgresDatabase(Options(0.5)));
  ASSERT_TRUE(Eventually([&] { return hasty.Add(Addition("lab"), {.request_id = "first"}).ok(); }));
  server_.Freeze();
  EXPECT_THAT(hasty.Add(Addition("lab")), StatusIs(Code::kUnavailable, "no answer in 0.5 s"));
  EXPECT_THAT(hasty.GetModel("lab"), StatusIs(Code::kUnavailable, "timeout"));
  server_.Thaw();
  EXPECT_THAT(NumbersOf(store_, "lab"), ElementsAre(1));
}

TEST_F(Postgres, AFrozenWriterLosesItsLock) {
  const std::unique_ptr<store::Database> frozen = PostgresDatabase(Options(0.5));
  absl::StatusOr<std::unique_ptr<store::Transaction>> held;
  ASSERT_TRUE(Eventually([&] { return (held = frozen->Begin(store::Access::kAdd)).ok(); }));
  EXPECT_OK(store_.Add(Addition("lab")));
  EXPECT_THAT((*held)->Commit(), StatusIs(Code::kUnavailable, ""));
}

TEST_F(Postgres, ReadingMakesNothingAndANewerSchemaIsLeftAlone) {
  EXPECT_THAT(store_.GetModel("lab"), StatusIs(Code::kNotFound, "lab"));
  EXPECT_OK(store_.CheckCanAdd("lab", "toy"));
  EXPECT_EQ(server_.Sql("SELECT count(*) FROM pg_namespace WHERE nspname = 'fovea'"), "0\n");
  ASSERT_OK(store_.Add(Addition("lab")));

  server_.Sql("UPDATE fovea.chunks SET bytes = 'bites'");
  EXPECT_THAT(store_.Load(Reference("lab")), StatusIs(Code::kDataLoss, "checksum"));
  server_.Sql("UPDATE fovea.format SET number = 2");
  EXPECT_THAT(store_.Add(Addition("lab")), StatusIs(Code::kFailedPrecondition, "format 2"));
  server_.Sql("DROP TABLE fovea.format");
  EXPECT_THAT(store_.Add(Addition("lab")), StatusIs(Code::kDataLoss, "left as it is"));
  EXPECT_EQ(server_.Sql("SELECT count(*) FROM fovea.versions"), "1\n");
}

TEST_F(Postgres, TakesUpANewPasswordAndNeverShowsOne) {
  server_.Sql("ALTER ROLE fovea PASSWORD 'changed'");
  const absl::Status refused = store_.Add(Addition("lab")).status();
  EXPECT_THAT(refused, StatusIs(Code::kUnavailable, "password authentication failed"));
  EXPECT_THAT(refused.ToString(), testing::Not(testing::HasSubstr("sesame")));
  WriteFile(server_.password_file(), "changed\r\n");
  EXPECT_OK(store_.Add(Addition("lab")));
}

TEST(PostgresOptions, RefuseAPasswordInTheUrlWithoutQuotingIt) {
  for (const char* url : {"postgresql://me:sesame@db/fovea", "postgresql://me:ses/sesame@db/fovea",
                          "postgres://db/fovea?password=sesame", "host=db password=sesame", "sesame", "a='sesame"}) {
    const absl::Status status = PostgresOptions{.url = url}.Validate();
    EXPECT_THAT(status, StatusIs(Code::kInvalidArgument, "PostgresOptions::url")) << url;
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("sesame")));
  }
  EXPECT_OK(PostgresOptions{.url = "postgresql://me@db:5432,[::1]:5433/fovea?sslmode=verify-full"}.Validate());
  EXPECT_THAT((PostgresOptions{"host=db", "/nowhere"}.Validate()),
              StatusIs(Code::kInvalidArgument, "PostgresOptions::password_file"));
}

}  // namespace
}  // namespace fovea
