#include "coordinator/access/identity.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/net/credentials.h"
#include "common/os/files.h"

namespace trawl::coordinator {
namespace {

constexpr int kDaysValid = 3650;
constexpr int kSerialBits = 127;
constexpr std::size_t kLongestHost = 253;
constexpr Index kMostPemBytes = 64'000;

template <typename Object, auto Free>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { Free(object); })>;
using Buffer = Owned<BIO, BIO_free>;
using Certificate = Owned<X509, X509_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;

void Require(bool succeeded) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw Failure("OpenSSL cannot make a certificate: ", reason != nullptr ? reason : "no reason");
}

std::string AlternativeName(const std::string& host) {
  in6_addr address{};
  for (const int family : {AF_INET, AF_INET6}) {
    if (inet_pton(family, host.c_str(), &address) == 1) return "IP:" + host;
  }
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
  };
  if (host.empty() || host.size() > kLongestHost || !std::ranges::all_of(host, in_name)) {
    throw BadInput(Quoted(host), " is not a host; give a name or an IP address, with no port");
  }
  return "DNS:" + host;
}

void AddExtension(X509* certificate, int kind, const std::string& value) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()));
  Require(extension && X509_add_ext(certificate, extension.get(), -1) == 1);
}

Certificate SelfSign(EVP_PKEY* key, const std::string& alternative_names) {
  Certificate owned(X509_new());
  const Owned<BIGNUM, BN_free> serial(BN_new());
  const Owned<X509_NAME, X509_NAME_free> name(X509_NAME_new());
  Require(owned && serial && name);
  X509* certificate = owned.get();

  Require(X509_set_version(certificate, X509_VERSION_3) == 1);
  Require(BN_rand(serial.get(), kSerialBits, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1);
  Require(BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr);
  // From yesterday, for machines whose clocks are behind.
  Require(X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr) != nullptr);
  Require(X509_time_adj_ex(X509_getm_notAfter(certificate), kDaysValid, 0, nullptr) != nullptr);
  const std::string common_name(kCertificateName);
  Require(X509_NAME_add_entry_by_NID(name.get(), NID_commonName, MBSTRING_ASC,
                                     reinterpret_cast<const unsigned char*>(common_name.c_str()),
                                     -1, -1, 0) == 1);
  Require(X509_set_subject_name(certificate, name.get()) == 1);
  Require(X509_set_issuer_name(certificate, name.get()) == 1);
  Require(X509_set_pubkey(certificate, key) == 1);
  AddExtension(certificate, NID_basic_constraints, "critical,CA:FALSE");
  AddExtension(certificate, NID_ext_key_usage, "serverAuth");
  AddExtension(certificate, NID_subject_key_identifier, "hash");
  AddExtension(certificate, NID_subject_alt_name, alternative_names);
  Require(X509_sign(certificate, key, EVP_sha256()) > 0);
  return owned;
}

template <typename Write>
std::string Written(const Write& write) {
  const Buffer buffer(BIO_new(BIO_s_mem()));
  Require(buffer && write(buffer.get()) == 1);
  char* bytes = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(buffer.get(), &bytes));
  return {bytes, size};
}

Buffer Reading(const std::string& text) {
  return Buffer(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

bool BelongTogether(const Identity& identity) {
  const Certificate certificate(
      PEM_read_bio_X509(Reading(identity.certificate).get(), nullptr, nullptr, nullptr));
  std::string no_password;  // It stops OpenSSL from asking the terminal for one.
  const Key key(
      PEM_read_bio_PrivateKey(Reading(identity.key).get(), nullptr, nullptr, no_password.data()));
  const bool match =
      certificate && key && X509_check_private_key(certificate.get(), key.get()) == 1;
  ERR_clear_error();
  return match;
}

}  // namespace

Identity MakeIdentity(std::span<const std::string> hosts) {
  std::string names = Concat("DNS:", kCertificateName);
  for (const std::string& host : hosts) names += "," + AlternativeName(host);

  const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  Require(key != nullptr);
  const Certificate certificate = SelfSign(key.get(), names);
  return {
      .certificate = Written([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); }),
      .key = Written([&](BIO* out) {
        return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
      })};
}

Identity ReadIdentity(const AccessFiles& files) {
  if (exists(files.certificate()) && exists(files.key())) {
    Identity identity{.certificate = ReadFile(files.certificate(), kMostPemBytes),
                      .key = ReadFile(files.key(), kMostPemBytes)};
    if (BelongTogether(identity)) return identity;
  }
  throw BadInput(files.certificate().native(), " and ", files.key().native(),
                 " are not a certificate and its key; restore them, or remove both and run "
                 "'trawl-coordinator init'");
}

}  // namespace trawl::coordinator
