#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "venn/access/listing.h"
#include "venn/config/codec.h"

namespace venn::access {

// A user's passwords, kept only as SHA-256 hashes in hexadecimal.
class Passwords {
 public:
  // Takes `nopass`, `resetpass`, or a rule that begins with one of ><#!. False for any other.
  // Throws RuleError.
  bool apply(std::string_view rule);

  bool accepts_any() const { return accepts_any_; }
  // The time that it takes tells nothing of how near the guess is.
  bool accepts(std::string_view guess) const;
  Words hashes() const;

 private:
  Listing<std::monostate> hashes_;
  bool accepts_any_ = false;
};

bool is_password_rule(std::string_view rule);

// Hexadecimal digits from the system's secure generator.
std::string generate_password(size_t digits);

}  // namespace venn::access
