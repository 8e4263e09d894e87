#include "venn/commands/jobs/hmac.h"

#include <string>

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "venn/engine/execution/errors.h"

namespace venn {
namespace {

void require_of_openssl(bool has_succeeded) {
  if (!has_succeeded) throw CommandError("ERR OpenSSL could not compute HMAC-SHA256");
}

// OpenSSL would take a null key to mean the last one.
const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data());
}

}  // namespace

Hmac::Hmac(std::string_view key) : context_(nullptr, EVP_MAC_CTX_free) {
  const std::unique_ptr<EVP_MAC, void (*)(EVP_MAC*)> algorithm(
      EVP_MAC_fetch(nullptr, OSSL_MAC_NAME_HMAC, nullptr), EVP_MAC_free);
  require_of_openssl(algorithm != nullptr);
  context_.reset(EVP_MAC_CTX_new(algorithm.get()));
  std::string digest = OSSL_DIGEST_NAME_SHA2_256;
  const std::array settings = {
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
      OSSL_PARAM_construct_end()};
  require_of_openssl(context_ != nullptr && EVP_MAC_init(context_.get(), unsigned_bytes(key),
                                                         key.size(), settings.data()) == 1);
}

std::string_view Hmac::of(std::string_view message) {
  EVP_MAC_CTX* const context = context_.get();
  size_t size = 0;
  require_of_openssl(EVP_MAC_init(context, nullptr, 0, nullptr) == 1);
  require_of_openssl(EVP_MAC_update(context, unsigned_bytes(message), message.size()) == 1);
  require_of_openssl(EVP_MAC_final(context, digest_.data(), &size, digest_.size()) == 1);
  return {reinterpret_cast<const char*>(digest_.data()), size};
}

}  // namespace venn
