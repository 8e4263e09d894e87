#pragma once

#include <array>
#include <string>

#include "venn/core/random.h"

namespace venn::test {

inline std::string hex_digits(Random& random, size_t count,
                              const char* digits = "0123456789abcdef") {
  std::string text;
  while (text.size() < count) text += digits[random.below(16)];
  return text;
}

inline std::string uuid_from(std::string digits) {
  for (const size_t at : {8U, 13U, 18U, 23U}) digits.insert(at, "-");
  return digits;
}

enum class Spelling : uint8_t {
  kCounter,
  kUuid,
  kCapitalUuid,
  kKeyedUuid,
  kAddress,
  kDigest,
  kCookie,
  kTenants,  // more families of one length than there are shapes for them
  kLong,
};

inline constexpr size_t kSpellings = 9;

// The same for the same arguments, and different for each index.
inline std::string spelled(Spelling spelling, size_t index) {
  Random random(index);
  const std::string number = std::to_string(index);
  switch (spelling) {
    case Spelling::kCounter:
      return "user:" + number;
    case Spelling::kUuid:
      return uuid_from(hex_digits(random, 32));
    case Spelling::kCapitalUuid:
      return uuid_from(hex_digits(random, 32, "0123456789ABCDEF"));
    case Spelling::kKeyedUuid:
      return "session:{" + uuid_from(hex_digits(random, 32)) + "}";
    case Spelling::kAddress:
      return "reader" + number + "@example.com";
    case Spelling::kDigest:
      return "https://example.com/" + hex_digits(random, 41);
    case Spelling::kCookie:
      return "sid=" + hex_digits(random, 22, "ghijKLMN+/\0\xff\x80 :@");
    case Spelling::kTenants:
      return std::string(9, static_cast<char>('g' + (index / 40 % 20))) +
             std::to_string(index + 1'000'000);
    default:
      return number + std::string(150 + (index % 20), 'x');
  }
}

}  // namespace venn::test
