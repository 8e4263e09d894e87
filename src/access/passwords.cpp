#include "venn/access/passwords.h"

#include <array>
#include <cstdlib>

#include <fmt/format.h>
#include <openssl/sha.h>

#include "venn/access/rule_error.h"

namespace venn::access {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr size_t kHashLength = size_t{2} * SHA256_DIGEST_LENGTH;

std::string hash_of(std::string_view password) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const uint8_t*>(password.data()), password.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string checked_hash(std::string_view text) {
  if (text.size() == kHashLength && text.find_first_not_of(kHexDigits) == std::string_view::npos)
    return std::string(text);
  throw RuleError(
      "The password hash must be exactly 64 characters and contain only lowercase hexadecimal "
      "characters");
}

bool is_same_hash(std::string_view one, std::string_view other) {
  volatile int difference = 0;  // so that the compiler cannot stop at the first
  for (size_t i = 0; i < kHashLength; ++i) difference = difference | (one[i] ^ other[i]);
  return difference == 0;
}

}  // namespace

bool is_password_rule(std::string_view rule) {
  return !rule.empty() && std::string_view("><#!").find(rule[0]) != std::string_view::npos;
}

bool Passwords::apply(std::string_view rule) {
  if (is_word(rule, "nopass") || is_word(rule, "resetpass")) {
    hashes_.clear();
    accepts_any_ = is_word(rule, "nopass");
    return true;
  }
  if (!is_password_rule(rule)) return false;
  const bool is_hashed = rule[0] == '#' || rule[0] == '!';
  const std::string hash = is_hashed ? checked_hash(rule.substr(1)) : hash_of(rule.substr(1));
  if (rule[0] == '>' || rule[0] == '#') {
    hashes_.add(hash);
    accepts_any_ = false;
  } else if (!hashes_.erase(hash)) {
    throw RuleError("The password you are trying to remove from the user does not exist");
  }
  return true;
}

bool Passwords::accepts(std::string_view guess) const {
  const std::string guessed = hash_of(guess);
  const auto is_guessed = [&](std::string_view hash, auto) { return is_same_hash(hash, guessed); };
  return accepts_any_ || hashes_.any_of(is_guessed);
}

Words Passwords::hashes() const {
  Words all;
  for (const auto& hash : hashes_.in_order()) all.push_back(hash.text);
  return all;
}

std::string generate_password(size_t digits) {
  std::string password(digits, '\0');
  arc4random_buf(password.data(), digits);
  for (char& digit : password) digit = kHexDigits[static_cast<uint8_t>(digit) % kHexDigits.size()];
  return password;
}

}  // namespace venn::access
