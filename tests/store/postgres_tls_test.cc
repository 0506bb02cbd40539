#include "src/store/postgres/postgres.h"
#include "src/store/postgres/postgres_connection.h"
#include "tests/store/fixture.h"
#include "tests/support/postgres_server.h"

namespace fovea {
namespace {

class PostgresTlsTest : public testing::Test {
 protected:
  PostgresTlsTest() { Set("HOME", home_.path()); }
  ~PostgresTlsTest() override {
    for (const auto& [name, value] : before_) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void Set(const std::string& name, const std::string& value) {
    const char* const old = std::getenv(name.c_str());
    before_.try_emplace(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
    setenv(name.c_str(), value.c_str(), 1);
  }

  static std::string ModeFor(const std::string& url) { return store::TlsForPostgres(url).sslmode; }

  const ScratchFolder home_;

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

TEST_F(PostgresTlsTest, IsImposedWhereverAnotherMachineIsNamed) {
  for (const char* url :
       {"postgresql://u@db.invalid/d", "postgres://[2001:db8::1]/d", "host=db.invalid dbname=d",
        "postgresql://localhost,db.invalid:5433/d", "postgresql:///d?host=db.invalid",
        "host=localhost hostaddr=192.0.2.1", "hostaddr=127.0.0.1,192.0.2.1", "host=127.0.0.1.invalid"}) {
    EXPECT_EQ(ModeFor(url), "verify-full") << url;
  }
  for (const char* url : {"postgresql:///d", "postgresql://localhost/d", "postgresql://127.0.0.9,[::1]/d",
                          "host=/run/postgresql", "postgresql://%2Frun%2Fpostgresql/d",
                          "host=db.invalid sslmode=prefer", "postgresql://db.invalid/d?sslmode=disable"}) {
    EXPECT_EQ(ModeFor(url), "") << url;
  }
}

TEST_F(PostgresTlsTest, FindsHostsInTheEnvironmentAndInServicesWhichCannotWeakenIt) {
  WriteFile(home_ / ".pg_service.conf", "[far]\nhost=db.invalid\nsslmode=disable\n[near]\nhost=localhost\n");
  EXPECT_EQ(ModeFor("service=far"), "verify-full");
  EXPECT_EQ(ModeFor("postgresql:///d?service=near"), "");
  Set("PGSSLMODE", "disable");
  Set("PGHOST", "db.invalid");
  EXPECT_EQ(ModeFor("postgresql:///d"), "verify-full");
  EXPECT_EQ(ModeFor("postgresql://localhost/d"), "");
  Set("PGHOSTADDR", "192.0.2.1");
  EXPECT_EQ(ModeFor("postgresql://localhost/d"), "verify-full");
}

// The names are those of other machines, and `hostaddr` leads them to loopback.
TEST_F(PostgresTlsTest, ARealServerMustProveItsName) {
  PostgresServer server;
  const auto encrypts = [&](const std::string& settings) -> absl::StatusOr<bool> {
    const std::string url =
        fmt::format("hostaddr=127.0.0.1 port={} user=fovea dbname=postgres {}", server.port(), settings);
    const auto database = PostgresDatabase({url, server.password_file(), 60});
    const auto transaction = database->Begin(store::Access::kAdd);
    if (!transaction.ok()) return transaction.status();
    return !(*transaction)->Query("SELECT 1 FROM pg_stat_ssl WHERE ssl AND pid = pg_backend_pid()", {})->empty();
  };
  EXPECT_THAT(encrypts("host=db.invalid"), StatusIs(Code::kUnavailable, "sslmode=disable"));
  EXPECT_FALSE(encrypts("host=db.invalid sslmode=disable").value());

  const std::string authority = server.UseTls("db.invalid");
  EXPECT_THAT(encrypts("host=db.invalid"), StatusIs(Code::kUnavailable, "certificate verify failed"));
  EXPECT_TRUE(encrypts("host=db.invalid sslmode=require").value());
  EXPECT_TRUE(encrypts("host=db.invalid sslrootcert=" + authority).value());
  EXPECT_THAT(encrypts("host=other.invalid sslrootcert=" + authority), StatusIs(Code::kUnavailable, "does not match"));

  std::filesystem::create_directory(home_ / ".postgresql");
  std::filesystem::copy(authority, home_ / ".postgresql/root.crt");
  EXPECT_TRUE(encrypts("host=db.invalid").value());
  std::filesystem::remove_all(home_ / ".postgresql");
  Set("SSL_CERT_FILE", authority);  // It stands for the system's authorities.
  for (const char* more : {"", "sslrootcert=system", "sslmode=verify-full"}) {
    EXPECT_TRUE(encrypts(fmt::format("host=db.invalid {}", more)).value()) << more;
  }
}

TEST(PostgresOptionsTest, DoesNotQuoteAPasswordThatWasGivenForItsFile) {
  const absl::Status status = PostgresOptions{"postgresql:///d", "hunter2"}.Validate();
  EXPECT_THAT(status, StatusIs(Code::kInvalidArgument, "PostgresOptions::password_file"));
  EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("hunter2")));
}

}  // namespace
}  // namespace fovea
