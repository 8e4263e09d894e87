#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "venn/server/tls/tls_session.h"

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's name

namespace venn {

// The certificates, keys and rules of TLS, as they were when they were loaded. A session keeps
// those that it began with, so these can be replaced at any time.
class TlsContexts {
 public:
  // Does not even start OpenSSL unless a setting turns TLS on. Throws ConfigError, naming the
  // setting and the file at fault.
  TlsContexts(const Config& config, Log& log);

  std::unique_ptr<TlsSession> accept(int descriptor) const;
  // `host` is the name or the address that was dialled.
  std::unique_ptr<TlsSession> connect(int descriptor, std::string host, bool is_address) const;

  // Loads the files again if any has changed. If that fails it warns, and keeps what it has.
  void refresh(const Config& config, Log& log);

 private:
  std::shared_ptr<ssl_ctx_st> incoming_;
  std::shared_ptr<ssl_ctx_st> outgoing_;
  std::vector<std::filesystem::file_time_type> written_at_;
  bool verifies_names_;
};

}  // namespace venn
