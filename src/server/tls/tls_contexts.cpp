#include "venn/server/tls/tls_contexts.h"

#include <array>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "venn/core/text.h"

namespace venn {
namespace {

using SslContext = std::shared_ptr<SSL_CTX>;

// A certificate with its key. The names of its settings begin with `prefix`.
struct Credentials {
  std::string_view prefix;
  std::string certificate;
  std::string key;
  std::string passphrase;
};

Credentials server_credentials(const Config& config) {
  return {"tls", config.tls_cert_file, config.tls_key_file, config.tls_key_file_pass};
}

Credentials client_credentials(const Config& config) {
  if (config.tls_client_cert_file.empty() && config.tls_client_key_file.empty())
    return server_credentials(config);
  return {"tls-client", config.tls_client_cert_file, config.tls_client_key_file,
          config.tls_client_key_file_pass};
}

[[noreturn]] void refuse_value(std::string_view setting, std::string_view value,
                               std::string_view cause) {
  throw ConfigError(fmt::format("Cannot use {} {}: {}", setting, quote(value), cause));
}

void check_use(int result, std::string_view setting, std::string_view value) {
  if (result != 1) refuse_value(setting, value, take_openssl_error());
}

// Without this OpenSSL would ask for the passphrase on the terminal.
int give_passphrase(char* space, int size, int /*is_writing*/, void* passphrase) {
  if (passphrase == nullptr) return -1;
  const auto& text = *static_cast<const std::string*>(passphrase);
  return static_cast<int>(text.copy(space, static_cast<size_t>(size)));
}

void load_key(SSL_CTX* context, Credentials& own) {
  const std::string setting = fmt::format("{}-key-file", own.prefix);
  const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(own.key.c_str(), "r"),
                                                       BIO_free);
  if (!file) refuse_value(setting, own.key, take_openssl_error());
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(file.get(), nullptr, give_passphrase, &own.passphrase),
      EVP_PKEY_free);
  const bool matches =
      key && X509_check_private_key(SSL_CTX_get0_certificate(context), key.get()) == 1;
  ERR_clear_error();
  if (!key)
    refuse_value(setting, own.key,
                 fmt::format("it holds no key in PEM form, or {}-pass is wrong", setting));
  if (!matches) refuse_value(setting, own.key, "it is not the key of " + quote(own.certificate));
  check_use(SSL_CTX_use_PrivateKey(context, key.get()), setting, own.key);
}

void load_credentials(SSL_CTX* context, Credentials own, Log& log) {
  if (own.certificate.empty() || own.key.empty())
    throw ConfigError(fmt::format("TLS needs both {0}-cert-file and {0}-key-file", own.prefix));
  check_use(SSL_CTX_use_certificate_chain_file(context, own.certificate.c_str()),
            fmt::format("{}-cert-file", own.prefix), own.certificate);
  load_key(context, own);
  if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(context))) < 0)
    log.warning(fmt::format("The certificate {} has expired", quote(own.certificate)));
}

// `need` is the setting that makes this end verify the other, if any does.
void load_authorities(SSL_CTX* context, const Config& config, std::string_view need) {
  const std::string& file = config.tls_ca_cert_file;
  const std::string& folder = config.tls_ca_cert_dir;
  if (file.empty() && folder.empty() && !need.empty())
    throw ConfigError(fmt::format("{} needs tls-ca-cert-file or tls-ca-cert-dir", need));
  if (!file.empty())
    check_use(SSL_CTX_load_verify_file(context, file.c_str()), "tls-ca-cert-file", file);
  if (folder.empty()) return;
  // OpenSSL would not look until the first handshake.
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder, error);
  if (error) refuse_value("tls-ca-cert-dir", folder, error.message());
  check_use(SSL_CTX_load_verify_dir(context, std::filesystem::absolute(folder).c_str()),
            "tls-ca-cert-dir", folder);
}

void load_dh_parameters(SSL_CTX* context, const std::string& path) {
  if (path.empty()) {
    SSL_CTX_set_dh_auto(context, 1);
    return;
  }
  const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(path.c_str(), "r"), BIO_free);
  EVP_PKEY* parameters = file ? PEM_read_bio_Parameters(file.get(), nullptr) : nullptr;
  if (parameters != nullptr && SSL_CTX_set0_tmp_dh_pkey(context, parameters) == 1) return;
  EVP_PKEY_free(parameters);
  refuse_value("tls-dh-params-file", path, take_openssl_error());
}

void choose_protocols(SSL_CTX* context, unsigned wanted) {
  // In the order of the setting's bits.
  constexpr auto kSwitches = std::to_array<uint64_t>(
      {SSL_OP_NO_TLSv1, SSL_OP_NO_TLSv1_1, SSL_OP_NO_TLSv1_2, SSL_OP_NO_TLSv1_3});
  constexpr unsigned kNewestTwo = 0b1100;
  if (wanted == 0) wanted = kNewestTwo;
  for (size_t bit = 0; bit < kSwitches.size(); ++bit) {
    if ((wanted & (1U << bit)) == 0) SSL_CTX_set_options(context, kSwitches[bit]);
  }
}

SslContext make_context(const SSL_METHOD* method, const Config& config) {
  SslContext made(SSL_CTX_new(method), SSL_CTX_free);
  SSL_CTX* context = made.get();
  if (context == nullptr) throw ConfigError("Cannot start OpenSSL: " + take_openssl_error());
  SSL_CTX_set_default_passwd_cb(context, give_passphrase);
  // RESP marks its own ends, so an end without a goodbye cannot pass for a whole request.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // Otherwise a flood of records that hold no data could keep a read from returning.
  SSL_CTX_clear_mode(context, SSL_MODE_AUTO_RETRY);
  // Otherwise each record takes two reads: its header, and then the rest.
  SSL_CTX_set_read_ahead(context, 1);
  choose_protocols(context, config.tls_protocols);
  if (const std::string& ciphers = config.tls_ciphers; !ciphers.empty())
    check_use(SSL_CTX_set_cipher_list(context, ciphers.c_str()), "tls-ciphers", ciphers);
  if (const std::string& suites = config.tls_ciphersuites; !suites.empty())
    check_use(SSL_CTX_set_ciphersuites(context, suites.c_str()), "tls-ciphersuites", suites);
  return made;
}

void allow_resumption(SSL_CTX* context, const Config& config) {
  constexpr auto kCacheName = std::to_array<unsigned char>({'v', 'e', 'n', 'n'});
  SSL_CTX_set_session_id_context(context, kCacheName.data(), kCacheName.size());
  SSL_CTX_sess_set_cache_size(context, config.tls_session_cache_size);
  SSL_CTX_set_timeout(context, config.tls_session_cache_timeout);
  if (config.tls_session_caching) return;
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
}

SslContext make_incoming(const Config& config, Log& log) {
  // In the order of the enumeration.
  constexpr std::array kDemands = {
      SSL_VERIFY_NONE, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, SSL_VERIFY_PEER};
  const int demand = kDemands.at(static_cast<size_t>(config.tls_auth_clients));
  SslContext made = make_context(TLS_server_method(), config);
  SSL_CTX* context = made.get();
  load_credentials(context, server_credentials(config), log);
  load_authorities(context, config, demand == SSL_VERIFY_NONE ? "" : "tls-auth-clients");
  SSL_CTX_set_verify(context, demand, nullptr);
  if (demand == SSL_VERIFY_NONE && config.tls_auth_clients_user != CertificateField::kNone)
    log.warning("tls-auth-clients-user has no effect, because tls-auth-clients is no");
  load_dh_parameters(context, config.tls_dh_params_file);
  allow_resumption(context, config);
  if (config.tls_prefer_server_ciphers)
    SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);
  return made;
}

// Sentinel names a primary by its address, which a certificate seldom knows beforehand.
int excuse_unlisted_address(int is_valid, X509_STORE_CTX* check) {
  if (is_valid != 0 || X509_STORE_CTX_get_error(check) != X509_V_ERR_IP_ADDRESS_MISMATCH)
    return is_valid;
  if (lists_addresses(X509_STORE_CTX_get0_cert(check))) return 0;
  X509_STORE_CTX_set_error(check, X509_V_OK);
  return 1;
}

void expect_host(SSL* ssl, const std::string& host, bool is_address) {
  X509_VERIFY_PARAM* rules = SSL_get0_param(ssl);
  X509_VERIFY_PARAM_set_hostflags(rules, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  const int result = is_address ? X509_VERIFY_PARAM_set1_ip_asc(rules, host.c_str())
                                : X509_VERIFY_PARAM_set1_host(rules, host.data(), host.size());
  ERR_clear_error();
  // To OpenSSL an empty name means that any will do.
  if (result != 1 || host.empty())
    throw std::runtime_error("TLS: no certificate can be for the host " + quote(host));
}

SslContext make_outgoing(const Config& config, Log& log) {
  SslContext made = make_context(TLS_client_method(), config);
  SSL_CTX* context = made.get();
  const Credentials own = client_credentials(config);
  if (!own.certificate.empty() || !own.key.empty()) load_credentials(context, own, log);
  load_authorities(context, config, config.tls_replication ? "tls-replication" : "tls-cluster");
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, excuse_unlisted_address);
  return made;
}

// So that a fault shows now, and not when `tls-replication` is turned on.
void check_unused_client_credentials(const Config& config, Log& log) {
  if (config.tls_client_cert_file.empty() && config.tls_client_key_file.empty()) return;
  const SslContext trial = make_context(TLS_client_method(), config);
  load_credentials(trial.get(), client_credentials(config), log);
}

std::vector<std::filesystem::file_time_type> times_of_files(const Config& config) {
  std::vector<std::filesystem::file_time_type> times;
  for (const auto path :
       {&Config::tls_cert_file, &Config::tls_key_file, &Config::tls_client_cert_file,
        &Config::tls_client_key_file, &Config::tls_ca_cert_file, &Config::tls_ca_cert_dir,
        &Config::tls_dh_params_file}) {
    std::error_code missing;
    if (!(config.*path).empty())
      times.push_back(std::filesystem::last_write_time(config.*path, missing));
  }
  return times;
}

SSL* make_ssl(const SslContext& context, int descriptor) {
  SSL* ssl = SSL_new(context.get());
  if (ssl != nullptr && SSL_set_fd(ssl, descriptor) == 1) return ssl;
  SSL_free(ssl);
  throw std::runtime_error("Cannot begin a TLS session: " + take_openssl_error());
}

}  // namespace

TlsContexts::TlsContexts(const Config& config, Log& log)
    : written_at_(times_of_files(config)), verifies_names_(config.tls_verify_peer_name) {
  if (config.tls_port != 0) incoming_ = make_incoming(config, log);
  if (config.tls_replication || config.tls_cluster) {
    outgoing_ = make_outgoing(config, log);
  } else if (incoming_) {
    check_unused_client_credentials(config, log);
  }
}

std::unique_ptr<TlsSession> TlsContexts::accept(int descriptor) const {
  SSL* ssl = make_ssl(incoming_, descriptor);
  SSL_set_accept_state(ssl);
  return std::make_unique<TlsSession>(ssl);
}

std::unique_ptr<TlsSession> TlsContexts::connect(int descriptor, std::string host,
                                                 bool is_address) const {
  SSL* ssl = make_ssl(outgoing_, descriptor);
  auto session = std::make_unique<TlsSession>(ssl);
  SSL_set_connect_state(ssl);
  // A certificate holds neither an address's zone nor the dot that ends a full name.
  if (is_address) host.resize(std::min(host.size(), host.find('%')));
  if (host.ends_with('.')) host.pop_back();
  if (!is_address) SSL_set_tlsext_host_name(ssl, host.c_str());
  if (verifies_names_) expect_host(ssl, host, is_address);
  return session;
}

void TlsContexts::refresh(const Config& config, Log& log) {
  const auto times = times_of_files(config);
  if (std::exchange(written_at_, times) == times) return;
  try {
    *this = TlsContexts(config, log);
    log.notice("Reloaded the TLS files, which have changed");
  } catch (const ConfigError& error) {
    log.warning(fmt::format("Keeping the TLS files loaded earlier. {}", error.what()));
  }
}

}  // namespace venn
