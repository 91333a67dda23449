#include "common/certificates.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "common/error.h"
#include "common/ids.h"

namespace logmill {
namespace {

constexpr int kDaysValid = 3650;
constexpr int kDaysOfClockSkew = 1;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void Check(bool succeeded) {
  if (!succeeded) Fail(Failure::kSystem, "OpenSSL: {}", ERR_error_string(ERR_get_error(), nullptr));
}

template <typename Write>
std::string Pem(Write write) {
  const Owned<BIO> memory(BIO_new(BIO_s_mem()), BIO_free_all);
  Check(memory && write(memory.get()) == 1);
  char* text = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(memory.get(), &text));
  return {text, size};
}

}  // namespace

struct Authority::Identity {
  // Without an issuer it signs itself.
  Identity(const std::string& holder, const std::vector<std::pair<int, std::string>>& extensions,
           const Identity* issuer) {
    Check(key && certificate);
    if (issuer == nullptr) issuer = this;
    X509* made = certificate.get();
    const std::string name = holder.substr(0, ub_common_name);
    Check(X509_set_version(made, X509_VERSION_3) == 1 &&
          ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), RandomNumber()) == 1 &&
          X509_time_adj_ex(X509_getm_notBefore(made), -kDaysOfClockSkew, 0, nullptr) != nullptr &&
          X509_time_adj_ex(X509_getm_notAfter(made), kDaysValid, 0, nullptr) != nullptr &&
          X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_UTF8,
                                     reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                     0) == 1 &&
          X509_set_issuer_name(made, X509_get_subject_name(issuer->certificate.get())) == 1 &&
          X509_set_pubkey(made, key.get()) == 1);
    for (const auto& [kind, value] : extensions) {
      const Owned<X509_EXTENSION> extension(
          X509V3_EXT_conf_nid(nullptr, nullptr, kind, value.c_str()), X509_EXTENSION_free);
      Check(extension && X509_add_ext(made, extension.get(), -1) == 1);
    }
    Check(X509_sign(made, issuer->key.get(), EVP_sha256()) > 0);
  }

  [[nodiscard]] std::string CertificatePem() const {
    return Pem([&](BIO* to) { return PEM_write_bio_X509(to, certificate.get()); });
  }

  [[nodiscard]] Credentials Under(const Identity& authority) const {
    return {authority.CertificatePem(), CertificatePem(), Pem([&](BIO* to) {
              return PEM_write_bio_PrivateKey(to, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
            })};
  }

  Owned<EVP_PKEY> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  Owned<X509> certificate{X509_new(), X509_free};
};

Authority::Authority()
    : identity_(new Identity("logmill cluster " + RandomId(),
                             {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                              {NID_key_usage, "critical,keyCertSign"}},
                             nullptr)) {}

Authority::~Authority() = default;

Credentials Authority::Issue(const std::string& holder,
                             const std::vector<std::string>& names) const {
  const Identity issued(holder,
                        {{NID_basic_constraints, "critical,CA:FALSE"},
                         {NID_key_usage, "critical,digitalSignature"},
                         {NID_ext_key_usage, "serverAuth,clientAuth"},
                         {NID_subject_alt_name, fmt::format("DNS:{}", fmt::join(names, ",DNS:"))}},
                        identity_.get());
  return issued.Under(*identity_);
}

Credentials Authority::Own() const { return identity_->Under(*identity_); }

}  // namespace logmill
