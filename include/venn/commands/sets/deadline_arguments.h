#pragma once

#include <optional>

#include "venn/commands/keys/expiry_option.h"

// The arguments of the commands on the deadlines of a set's members or a hash's fields. The errors
// for sets are those of Redis's HEXPIRE family, with members in place of fields. Each reads all
// that follows the key.
namespace venn {

// MEMBERS or FIELDS, a count, and that many.
Texts take_members(Arguments& args, ValueType type);

// Those of SADDEX, HSETEX and HGETEX.
struct TimedWriteArguments {
  enum class Form : uint8_t { kSaddex, kHsetex, kHgetex };

  TimedWriteArguments(Call& call, Form form);
  // Whether each name is in the key's collection, or out of it, as the options demand.
  bool allows(DatabaseHandle& db, std::string_view key, ValueType type, Texts names) const;

  Texts members;  // for HSETEX, each is followed by its value
  int64_t deadline = kForever;
  bool has_timeless_option = false;   // KEEPTTL or, for HGETEX, PERSIST
  std::optional<bool> needs_present;  // of every member
};

struct SexpireArguments {
  enum class Condition : uint8_t { kAlways, kIfNone, kIfAny, kIfLater, kIfSooner };

  SexpireArguments(Call& call, ValueType type, TimeForm form);
  bool allows(int64_t current) const;

  int64_t deadline;
  Texts members;
  Condition condition = Condition::kAlways;
};

}  // namespace venn
