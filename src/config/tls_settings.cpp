// The rows of the table of settings that concern TLS.
#include "venn/config/settings.h"

namespace venn {
namespace {

Codec tls_versions() {
  const std::vector<std::string_view> versions = {"TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"};
  return {[=](Config& config, Texts words) {
            config.tls_protocols = 0;
            for (const std::string_view word : words)
              config.tls_protocols |= 1U << parse_choice(word, versions);
          },
          [=](const Config& config) {
            std::string names;
            for (size_t bit = 0; bit < versions.size(); ++bit) {
              if ((config.tls_protocols & (1U << bit)) != 0)
                names.append(names.empty() ? "" : " ").append(versions[bit]);
            }
            return Words{names};  // Redis reads them only as one word
          },
          true};
}

}  // namespace

std::vector<Setting> tls_settings() {
  using namespace codec;
  using enum Access;
  using C = Config;
  // clang-format off
  return {
    {"tls-port", kLive, integer(&C::tls_port, 0, UINT16_MAX),
     "TCP port for TLS, on the addresses of bind. 0 is none."},
    {"tls-cert-file", kLive, text(&C::tls_cert_file),
     "The server's certificate, followed by any intermediate ones, in PEM form."},
    {"tls-key-file", kLive, text(&C::tls_key_file),
     "Its private key, in PEM form."},
    {"tls-key-file-pass", kLive, text(&C::tls_key_file_pass),
     "Passphrase of that key."},
    {"tls-client-cert-file", kLive, text(&C::tls_client_cert_file),
     "Certificate to show when connecting to other servers. Empty is the server's."},
    {"tls-client-key-file", kLive, text(&C::tls_client_key_file),
     "Its private key."},
    {"tls-client-key-file-pass", kLive, text(&C::tls_client_key_file_pass),
     "Passphrase of that key."},
    {"tls-ca-cert-file", kLive, text(&C::tls_ca_cert_file),
     "Authorities whose certificates are trusted, in PEM form."},
    {"tls-ca-cert-dir", kLive, text(&C::tls_ca_cert_dir),
     "Folder of such authorities, as prepared by openssl rehash."},
    {"tls-auth-clients", kLive, choice(&C::tls_auth_clients, {"no", "yes", "optional"}),
     "Whether clients must show a trusted certificate: yes, no or optional."},
    {"tls-auth-clients-user", kLive, choice(&C::tls_auth_clients_user, {"off", "CN", "URI"}),
     "Field of a client's certificate that logs it in as that user: off, CN or URI."},
    {"tls-replication", kLive, yes_no(&C::tls_replication),
     "Connect to the primary with TLS, and announce tls-port to it."},
    {"tls-cluster", kLive, yes_no(&C::tls_cluster),
     "Use TLS for MIGRATE, and for a shard's links to other nodes and to Sentinels."},
    {"tls-verify-peer-name", kLive, yes_no(&C::tls_verify_peer_name),
     "On those links, the other's certificate must be for the host that was dialled."},
    {"tls-protocols", kLive, tls_versions(),
     "Any of TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3. Empty is the last two."},
    {"tls-ciphers", kLive, text(&C::tls_ciphers),
     "Ciphers up to TLS 1.2, in OpenSSL's syntax. Empty is OpenSSL's choice."},
    {"tls-ciphersuites", kLive, text(&C::tls_ciphersuites),
     "Cipher suites of TLS 1.3. Empty is OpenSSL's choice."},
    {"tls-prefer-server-ciphers", kLive, yes_no(&C::tls_prefer_server_ciphers),
     "Choose a cipher by the server's order, and not the client's."},
    {"tls-dh-params-file", kLive, text(&C::tls_dh_params_file),
     "Parameters for DHE ciphers. Empty is OpenSSL's own."},
    {"tls-session-caching", kLive, yes_no(&C::tls_session_caching),
     "Let clients resume a session, which makes reconnecting cheaper."},
    {"tls-session-cache-size", kLive, integer(&C::tls_session_cache_size, 0),
     "Most sessions kept for that. 0 is no limit."},
    {"tls-session-cache-timeout", kLive, integer(&C::tls_session_cache_timeout, 0),
     "Seconds for which a session can be resumed."},
    {"tls-handshake-timeout", kLive, integer(&C::tls_handshake_timeout, 1),
     "Seconds in which a client must complete its handshake."},
    {"tls-auto-reload-interval", kLive, integer(&C::tls_auto_reload_interval, 0),
     "Seconds between looks for changed certificates and keys. 0 is never."},
  };
  // clang-format on
}

}  // namespace venn
