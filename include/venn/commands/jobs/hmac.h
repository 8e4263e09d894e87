#pragma once

#include <array>
#include <memory>
#include <string_view>

#include <openssl/types.h>

namespace venn {

// HMAC-SHA256 of any number of messages under one key. A failure in OpenSSL is a CommandError.
class Hmac {
 public:
  explicit Hmac(std::string_view key);

  // The 32 bytes last until the next call.
  std::string_view of(std::string_view message);

 private:
  std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX*)> context_;
  std::array<unsigned char, 32> digest_{};
};

}  // namespace venn
