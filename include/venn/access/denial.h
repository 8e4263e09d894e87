#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace venn::access {

// What stood in a request's way.
struct Denial {
  // Among a user's selectors, the one that got furthest in this order gives the reason.
  enum class Reason : uint8_t { kCommand, kKey, kChannel, kLogin, kCertificate };

  Reason reason;
  std::string_view object;  // the command, key or channel
  size_t index = 0;         // among the request's keys or channels
};

}  // namespace venn::access
