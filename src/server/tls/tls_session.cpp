#include "venn/server/tls/tls_session.h"

#include <system_error>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace venn {
namespace {

void add_as_text(std::vector<std::string>& names, const ASN1_STRING* name) {
  unsigned char* text = nullptr;
  const int length = ASN1_STRING_to_UTF8(&text, name);
  if (length >= 0) names.emplace_back(text, text + length);
  OPENSSL_free(text);
}

std::vector<std::string> common_names(const X509* certificate) {
  std::vector<std::string> names;
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const int first = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (first >= 0) add_as_text(names, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, first)));
  return names;
}

template <typename Visit>
void for_each_alternative(const X509* certificate, int type, Visit&& visit) {
  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> alternatives(
      static_cast<GENERAL_NAMES*>(
          X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free);
  for (int i = 0; i < sk_GENERAL_NAME_num(alternatives.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(alternatives.get(), i);
    if (name->type == type) visit(*name);
  }
}

std::vector<std::string> uri_names(const X509* certificate) {
  std::vector<std::string> names;
  for_each_alternative(certificate, GEN_URI, [&](const GENERAL_NAME& name) {
    add_as_text(names, name.d.uniformResourceIdentifier);
  });
  return names;
}

std::string explain_verdict(int64_t verdict) {
  const bool is_about_name =
      verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH;
  return X509_verify_cert_error_string(verdict) +
         std::string(is_about_name ? " (see tls-verify-peer-name)" : "");
}

}  // namespace

bool lists_addresses(const X509* certificate) {
  bool has_any = false;
  for_each_alternative(certificate, GEN_IPADD, [&](const GENERAL_NAME&) { has_any = true; });
  return has_any;
}

std::string take_openssl_error() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "OpenSSL gave no cause";
}

TlsSession::TlsSession(SSL* ssl) : ssl_(ssl, SSL_free) {}

bool TlsSession::shake_hands() {
  const bool is_complete = succeeded(SSL_do_handshake(ssl_.get()));
  has_input_ = SSL_has_pending(ssl_.get()) != 0;
  return is_complete;
}

// One read from the socket may have brought several records, and OpenSSL gives one at a time.
size_t TlsSession::read(std::span<char> space) {
  size_t total = 0;
  for (has_input_ = true; has_input_ && total < space.size() && !has_read_failed_;) {
    size_t count = 0;
    if (!succeeded(SSL_read_ex(ssl_.get(), &space[total], space.size() - total, &count))) {
      has_read_failed_ = state_ == State::kFailed;
      has_input_ = state_ == State::kEnded || has_read_failed_;
      break;
    }
    total += count;
    has_input_ = SSL_has_pending(ssl_.get()) != 0;
  }
  return total;
}

size_t TlsSession::write(std::string_view bytes) {
  size_t total = 0;
  if (has_write_failed_) state_ = State::kFailed;
  while (total < bytes.size() && state_ != State::kFailed) {
    size_t count = 0;
    if (!succeeded(SSL_write_ex(ssl_.get(), &bytes[total], bytes.size() - total, &count))) break;
    total += count;
  }
  has_write_failed_ = state_ == State::kFailed;
  return total;
}

void TlsSession::say_goodbye() {
  if (state_ != State::kFailed && !has_write_failed_ && SSL_is_init_finished(ssl_.get()) != 0)
    SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

std::vector<std::string> TlsSession::peer_names(CertificateField field) const {
  const X509* certificate = SSL_get0_peer_certificate(ssl_.get());
  if (certificate == nullptr || field == CertificateField::kNone) return {};
  auto names = field == CertificateField::kUri ? uri_names(certificate) : common_names(certificate);
  ERR_clear_error();
  return names;
}

bool TlsSession::succeeded(int result) {
  const int system_error = errno;
  const int outcome = result == 1 ? SSL_ERROR_NONE : SSL_get_error(ssl_.get(), result);
  switch (outcome) {
    case SSL_ERROR_NONE:
      state_ = State::kReady;
      return true;
    case SSL_ERROR_WANT_READ:
      state_ = State::kNeedsInput;
      return false;
    case SSL_ERROR_WANT_WRITE:
      state_ = State::kNeedsRoom;
      return false;
    case SSL_ERROR_ZERO_RETURN:
      state_ = State::kEnded;
      failure_ = "the other end closed the connection";
      return false;
    default:
      state_ = State::kFailed;
      failure_ = take_openssl_error();
      if (outcome == SSL_ERROR_SYSCALL) failure_ = std::generic_category().message(system_error);
      if (const auto verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK)
        failure_.append(": ").append(explain_verdict(verdict));
      return false;
  }
}

}  // namespace venn
