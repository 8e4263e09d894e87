#pragma once

#include <optional>

#include "venn/commands/keys/expiry_option.h"

// The arguments of the commands on members' deadlines. Their errors are those of Redis's HEXPIRE
// family, with members in place of fields. Each reads all that follows the key.
namespace venn {

// MEMBERS, a count, and that many.
Texts take_members(Arguments& args);

struct SaddexArguments {
  explicit SaddexArguments(Call& call);

  Texts members;
  int64_t deadline = kForever;
  bool keeps_deadlines = false;
  std::optional<bool> needs_present;  // of every member
};

struct SexpireArguments {
  enum class Condition : uint8_t { kAlways, kIfNone, kIfAny, kIfLater, kIfSooner };

  SexpireArguments(Call& call, TimeForm form);
  bool allows(int64_t current) const;

  int64_t deadline;
  Texts members;
  Condition condition = Condition::kAlways;
};

}  // namespace venn
