#include "src/store/postgres/postgres_connection.h"

#include <endian.h>
#include <poll.h>

#include <cmath>
#include <fstream>

#include <libpq-fe.h>

#include "fovea/base/status.h"

namespace fovea::store {
namespace {

// PostgreSQL's fixed numbers for its types.
constexpr Oid kByteaOid = 17;
constexpr Oid kInt8Oid = 20;
constexpr Oid kInt4Oid = 23;
constexpr Oid kTextOid = 25;
constexpr int kBinaryFormat = 1;

// Parameters in binary, as libpq takes them. Texts and blobs are not copied.
struct BinaryParameters {
  BinaryParameters(Parameters parameters) : formats(parameters.size(), kBinaryFormat) {
    numbers.reserve(parameters.size());  // `values` points into it.
    for (const auto& parameter : parameters) std::visit(*this, parameter);
  }

  void operator()(int64_t number) {
    Add(kInt8Oid, {reinterpret_cast<const char*>(&numbers.emplace_back(htobe64(number))), sizeof number});
  }
  void operator()(std::string_view text) { Add(kTextOid, text); }
  void operator()(BlobValue blob) { Add(kByteaOid, blob.bytes); }

  void Add(Oid type, std::string_view bytes) {
    types.push_back(type);
    values.push_back(bytes.empty() ? "" : bytes.data());  // A null pointer would mean NULL.
    lengths.push_back(static_cast<int>(bytes.size()));
  }

  std::vector<uint64_t> numbers;
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
};

Cell CellOf(const PGresult* result, int row, int column) {
  const std::string_view bytes(PQgetvalue(result, row, column), PQgetlength(result, row, column));
  const Oid type = PQftype(result, column);
  if (type != kInt8Oid && type != kInt4Oid) return {.bytes = std::string(bytes)};
  uint64_t number = !bytes.empty() && static_cast<signed char>(bytes[0]) < 0 ? ~uint64_t{0} : 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return {.number = static_cast<int64_t>(number)};
}

// Its first line.
absl::StatusOr<std::string> ReadPassword(const std::string& path) {
  std::string password;
  if (path.empty()) return password;
  std::ifstream file(path);
  std::getline(file, password);
  if (password.ends_with('\r')) password.pop_back();
  if (!password.empty()) return password;
  // Not its path, which may be the password itself, given by mistake.
  return InvalidArgument(
      "the PostgresOptions::password_file cannot be read, or its first line is empty; put the database's password "
      "there");
}

}  // namespace

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(const PostgresOptions& options) {
  const absl::StatusOr<std::string> password = ReadPassword(options.password_file);
  if (!password.ok()) return DatabaseUnavailable(Message(password.status()));
  const std::string seconds = std::to_string(static_cast<int>(std::ceil(options.timeout_seconds)));
  const PostgresTls tls = TlsForPostgres(options.url);
  // The URL overrides what comes before it. libpq ignores an empty value.
  const std::initializer_list<std::pair<const char*, const char*>> settings = {
      {"connect_timeout", seconds.c_str()},
      {"application_name", "fovea"},
      {"target_session_attrs", "primary"},  // Otherwise the first host serves, even as a standby.
      {"keepalives_idle", "30"},            // Firewalls drop an idle connection long before the default two hours.
      {"gssencmode", tls.imposed ? "disable" : ""},  // It would take the place of TLS.
      {"dbname", options.url.c_str()},
      {"sslmode", tls.sslmode.c_str()},
      {"sslrootcert", tls.sslrootcert.c_str()},
      {"client_encoding", "UTF8"},
      {"password", password->c_str()},
      {nullptr, nullptr}};
  std::vector<const char*> keys, values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key);
    values.push_back(value);
  }
  PGconn* const handle = PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1);
  std::unique_ptr<PostgresConnection> connection(new PostgresConnection(handle, options.timeout_seconds));
  if (connection->closed() || PQsetnonblocking(handle, 1) != 0) {
    return tls.imposed ? RemoteDatabaseUnavailable(PQerrorMessage(handle))
                       : DatabaseUnavailable(PQerrorMessage(handle));
  }
  PQsetNoticeProcessor(handle, [](void*, const char*) {}, nullptr);  // Else they go to standard error.
  return connection;
}

PostgresConnection::~PostgresConnection() { PQfinish(handle_); }

bool PostgresConnection::idle() const { return PQtransactionStatus(handle_) == PQTRANS_IDLE; }

bool PostgresConnection::closed() const { return PQstatus(handle_) != CONNECTION_OK; }

void PostgresConnection::RollBack() {
  const PGTransactionStatusType status = PQtransactionStatus(handle_);
  if (status == PQTRANS_INTRANS || status == PQTRANS_INERROR) RunScript("ROLLBACK").IgnoreError();
}

absl::StatusOr<Rows> PostgresConnection::Query(std::string_view sql, Parameters parameters) {
  const BinaryParameters binary(parameters);
  const int sent =
      PQsendQueryParams(handle_, std::string(sql).c_str(), static_cast<int>(parameters.size()), binary.types.data(),
                        binary.values.data(), binary.lengths.data(), binary.formats.data(), kBinaryFormat);
  FOVEA_ASSIGN_OR_RETURN(const Result result, Await(sent != 0));
  Rows rows(PQntuples(result.get()));
  for (int row = 0; row < std::ssize(rows); ++row) {
    for (int column = 0; column < PQnfields(result.get()); ++column) {
      rows[row].push_back(CellOf(result.get(), row, column));
    }
  }
  return rows;
}

absl::Status PostgresConnection::RunScript(const std::string& statements) {
  return Await(PQsendQuery(handle_, statements.c_str()) != 0).status();
}

absl::StatusOr<PostgresConnection::Result> PostgresConnection::Await(bool sent) {
  if (!sent) return DatabaseUnavailable(PQerrorMessage(handle_));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::round<std::chrono::milliseconds>(timeout_);
  Result last(nullptr, PQclear);
  absl::Status status;
  while (true) {
    FOVEA_RETURN_IF_ERROR(AwaitResult(deadline));
    Result result(PQgetResult(handle_), PQclear);
    if (result == nullptr) break;
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
      const char* const state = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
      const char* const message = PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
      status.Update(state != nullptr && message != nullptr ? DatabaseFailure(state, message)
                                                           : DatabaseUnavailable(PQerrorMessage(handle_)));
    }
    last = std::move(result);
  }
  FOVEA_RETURN_IF_ERROR(status);
  if (last == nullptr) return DatabaseUnavailable(PQerrorMessage(handle_));
  return last;
}

// Sends what is pending and takes in what comes, until PQgetResult() would not block.
absl::Status PostgresConnection::AwaitResult(std::chrono::steady_clock::time_point deadline) {
  // libpq can leave the end of a large TLS record inside OpenSSL, where poll() does not see it.
  constexpr int kStepMilliseconds = 20;
  int ready = -1;
  while (true) {
    const int unsent = PQflush(handle_);
    if (unsent < 0) return DatabaseUnavailable(PQerrorMessage(handle_));
    if (unsent == 0 && PQisBusy(handle_) == 0) return absl::OkStatus();
    if (std::chrono::steady_clock::now() > deadline && ready == 0) {
      return DatabaseUnavailable(fmt::format("it gave no answer in {:g} s", timeout_.count()));
    }
    pollfd socket{.fd = PQsocket(handle_), .events = static_cast<short>(POLLIN | (unsent > 0 ? POLLOUT : 0))};
    ready = poll(&socket, 1, kStepMilliseconds);
    if (PQconsumeInput(handle_) == 0) return DatabaseUnavailable(PQerrorMessage(handle_));
  }
}

}  // namespace fovea::store

namespace fovea {

absl::Status PostgresOptions::Validate() const {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(PQconninfoParse(url.c_str(), nullptr),
                                                                              PQconninfoFree);
  // libpq would take a password with a slash for a port and a database's name, and quote those in its errors.
  const size_t scheme = url.find("://");
  const size_t at = url.rfind('@');
  bool has_secret = scheme != std::string::npos && at != std::string::npos && url.find(':', scheme + 1) < at;
  for (const PQconninfoOption* option = parsed.get(); option != nullptr && option->keyword != nullptr; ++option) {
    has_secret |= option->val != nullptr && std::string_view(option->keyword).ends_with("password");
  }
  if (has_secret) {
    return InvalidArgument(
        "PostgresOptions::url holds a password, where others can see it; use PostgresOptions::password_file");
  }
  if (parsed == nullptr)
    return InvalidArgument("PostgresOptions::url is not a URL such as postgresql://USER@HOST:PORT/DATABASE");
  return store::ReadPassword(password_file).status();
}

}  // namespace fovea
