#include "server/access/certificates.h"

#include <memory>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/escaping.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include "fovea/base/status.h"

namespace fovea {
namespace {

using Certificate = std::shared_ptr<X509>;

std::shared_ptr<BIO> BioOf(std::string_view text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

// OpenSSL would otherwise ask on the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

// None if any is damaged.
std::vector<Certificate> ReadCertificates(std::string_view pem) {
  const std::shared_ptr<BIO> source = BioOf(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(source.get(), nullptr, NoPassword, nullptr)) {
    certificates.emplace_back(next, X509_free);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) certificates.clear();
  ERR_clear_error();  // The thread may go on to serve a connection, which would take these errors for its own.
  return certificates;
}

bool HasOrganisation(const X509_NAME* subject, std::string_view wanted) {
  for (int i = -1; (i = X509_NAME_get_index_by_NID(subject, NID_organizationName, i)) >= 0;) {
    const ASN1_STRING* value = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, i));
    const auto* text = reinterpret_cast<const char*>(ASN1_STRING_get0_data(value));
    if (std::string_view(text, ASN1_STRING_length(value)) == wanted) return true;
  }
  return false;
}

// Certificates with no subject must not all be one caller, so they go by their fingerprints.
std::string HolderName(const X509& certificate) {
  const std::shared_ptr<BIO> sink(BIO_new(BIO_s_mem()), BIO_free);
  X509_NAME_print_ex(sink.get(), X509_get_subject_name(&certificate), 0, XN_FLAG_RFC2253);
  char* text = nullptr;
  if (const auto size = BIO_get_mem_data(sink.get(), &text); size > 0) return {text, static_cast<size_t>(size)};
  std::string digest(SHA256_DIGEST_LENGTH, 0);
  X509_digest(&certificate, EVP_sha256(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return absl::BytesToHexString(digest);
}

}  // namespace

absl::StatusOr<TlsIdentity> TlsIdentity::Check(std::string chain, std::string key, const std::string* client_ca) {
  const absl::Cleanup forget_errors = ERR_clear_error;
  const std::vector<Certificate> certificates = ReadCertificates(chain);
  if (certificates.empty()) return InvalidArgument("the --tls-cert file must hold whole PEM certificates");
  if (client_ca != nullptr && ReadCertificates(*client_ca).empty()) {
    return InvalidArgument("the --tls-client-ca file must hold whole PEM certificates");
  }
  const std::shared_ptr<EVP_PKEY> parsed(PEM_read_bio_PrivateKey(BioOf(key).get(), nullptr, NoPassword, nullptr),
                                         EVP_PKEY_free);
  if (parsed == nullptr) return InvalidArgument("the --tls-key file must hold a PEM private key with no passphrase");
  if (X509_check_private_key(certificates.front().get(), parsed.get()) != 1) {
    return InvalidArgument("the key in --tls-key does not belong to the first certificate in --tls-cert");
  }
  std::tm end{};
  ASN1_TIME_to_tm(X509_get0_notAfter(certificates.front().get()), &end);
  return TlsIdentity{std::move(chain), std::move(key), client_ca != nullptr ? *client_ca : "", timegm(&end)};
}

absl::StatusOr<Caller> CallerOfCertificate(std::string_view pem) {
  const std::vector<Certificate> certificates = ReadCertificates(pem);
  if (certificates.empty() || X509_cmp_current_time(X509_get0_notAfter(certificates.front().get())) <= 0) {
    return absl::UnauthenticatedError("the client certificate has expired; connect again with a new one");
  }
  const X509& own = *certificates.front();
  const bool may_change = HasOrganisation(X509_get_subject_name(&own), "fovea-change");
  return Caller{HolderName(own), may_change ? CallerRole::kChange : CallerRole::kUse};
}

}  // namespace fovea
