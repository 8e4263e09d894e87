#pragma once

#include <string_view>
#include <variant>

#include "venn/access/listing.h"
#include "venn/config/codec.h"

// In both classes, `apply` returns false for a rule of another kind, and throws RuleError.
namespace venn::access {

// Which keys may be read, and which written.
class KeyRights {
 public:
  // Takes `allkeys`, `resetkeys`, or a rule that begins with ~ or %.
  bool apply(std::string_view rule);

  // For a `key_use`. One that touches no data needs either right.
  bool allow(std::string_view key, unsigned use) const;
  bool allow_all() const { return allows_all_; }
  bool allow_reading_all() const;
  Words rules() const;

 private:
  bool allows_all_ = false;
  Listing<unsigned> patterns_;  // with a mask of rights
};

// Which channels may be published on and subscribed to.
class ChannelRights {
 public:
  explicit ChannelRights(bool allows_all) : allows_all_(allows_all) {}

  // Takes `allchannels`, `resetchannels`, or a rule that begins with &.
  bool apply(std::string_view rule);

  // A pattern is allowed only by the very same pattern.
  bool allow(std::string_view name, bool is_pattern) const;
  bool allow_all() const { return allows_all_; }
  Words rules() const;

 private:
  bool allows_all_;
  Listing<std::monostate> patterns_;
};

}  // namespace venn::access
