#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "venn/config/config.h"

struct ssl_st;   // NOLINT(readability-identifier-naming): OpenSSL's name
struct x509_st;  // NOLINT(readability-identifier-naming): likewise

namespace venn {

// One end of a TLS connection, on a socket that does not block and is someone else's to wait for.
class TlsSession {
 public:
  // Why the last step went no further.
  enum class State : uint8_t { kReady, kNeedsInput, kNeedsRoom, kEnded, kFailed };

  // Takes ownership.
  explicit TlsSession(ssl_st* ssl);

  State state() const { return state_; }
  const std::string& failure() const { return failure_; }

  // False if it is not complete yet, or never will be.
  bool shake_hands();
  // Zero if there is nothing, and `state` then says why.
  size_t read(std::span<char> space);
  // Whether `read` has something to say that the socket will not announce.
  bool has_input() const { return has_input_; }
  // The next call must begin with the bytes that this one did not take.
  size_t write(std::string_view bytes);
  // Tells the peer that the end is meant, if the socket takes that at once.
  void say_goodbye();

  // What the peer's verified certificate holds in that field.
  std::vector<std::string> peer_names(CertificateField field) const;

 private:
  bool succeeded(int result);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  State state_ = State::kReady;
  bool has_input_ = false;
  // What has arrived can still be read after a write has failed.
  bool has_read_failed_ = false;
  bool has_write_failed_ = false;
  std::string failure_;
};

// Whether any of its alternative names is an IP address.
bool lists_addresses(const x509_st* certificate);

// The root cause of OpenSSL's latest failure. Its queue of errors is left empty, as every later
// call needs it to be.
std::string take_openssl_error();

}  // namespace venn
