#include <array>

#include "venn/commands/families.h"
#include "venn/commands/jobs/member_effects.h"
#include "venn/commands/sets/deadline_arguments.h"
#include "venn/commands/sets/deadlines.h"

namespace venn::families {
namespace {

bool add_with_deadline(Call& call, std::string_view key, const TimedWriteArguments& options) {
  const Texts members = options.members;
  if (is_already_due(call, options.deadline))
    return remove_as_due(call, ValueType::kSet, key, members) != 0;
  const bool has_added = call.db.add_members(key, members) != 0;
  if (!options.has_timeless_option &&
      change_deadlines(call, ValueType::kSet, key, members, options.deadline) != 0)
    return true;
  if (has_added) log_members(call, "SADD", key, members);
  // Two heartbeats in one millisecond get the same answer.
  return has_added || options.deadline != kForever;
}

void saddex(Call& call) {
  const auto key = call.args.next();
  const TimedWriteArguments options(call, TimedWriteArguments::Form::kSaddex);
  const bool is_allowed = options.allows(call.db, key, ValueType::kSet, options.members);
  call.reply.integer(is_allowed && add_with_deadline(call, key, options));
}

}  // namespace

Rows member_expiry() {
  constexpr ValueType kSet = ValueType::kSet;
  constexpr unsigned kClearsDeadlines = kWrite | kFast | kBrief;
  // A first deadline makes room for one beside every member of a small set.
  constexpr unsigned kSetsDeadlines = kClearsDeadlines | kGrows;
  constexpr unsigned kShowsDeadlines = kRead | kFast | kBrief;
  constexpr std::string_view kMembers = "key MEMBERS nummembers member...";
  constexpr KeyPositions kAlteredKey = kOneKey.which_it(key_use::kAlters);
  static constexpr auto kRows = std::to_array<CommandRow>({
      // One less than it needs, so that Dragonfly's shortest form is told the syntax too.
      {"saddex", -4, kSetsDeadlines, kAlteredKey, saddex,
       "key [MNX | MXX] [EX seconds | PX milliseconds | EXAT unix-seconds | "
       "PXAT unix-milliseconds | KEEPTTL] MEMBERS nummembers member...",
       "Adds members, and sets or clears their deadlines."},
      {"sexpire", -6, kSetsDeadlines, kAlteredKey, expire_members<kSet, kInSeconds>,
       "key seconds [NX | XX | GT | LT] MEMBERS nummembers member...",
       "Sets members' time to live."},
      {"spexpire", -6, kSetsDeadlines, kAlteredKey, expire_members<kSet, kInMilliseconds>,
       "key milliseconds [NX | XX | GT | LT] MEMBERS nummembers member...",
       "Sets members' time to live."},
      {"sexpireat", -6, kSetsDeadlines, kAlteredKey, expire_members<kSet, kAtSeconds>,
       "key unix-seconds [NX | XX | GT | LT] MEMBERS nummembers member...",
       "Sets when members expire."},
      {"spexpireat", -6, kSetsDeadlines, kAlteredKey, expire_members<kSet, kAtMilliseconds>,
       "key unix-milliseconds [NX | XX | GT | LT] MEMBERS nummembers member...",
       "Sets when members expire."},
      {"sttl", -5, kShowsDeadlines, kOneKey, show_member_deadlines<kSet, kInSeconds>, kMembers,
       "Gives members' time to live in seconds."},
      {"spttl", -5, kShowsDeadlines, kOneKey, show_member_deadlines<kSet, kInMilliseconds>,
       kMembers, "Gives members' time to live in milliseconds."},
      {"sexpiretime", -5, kShowsDeadlines, kOneKey, show_member_deadlines<kSet, kAtSeconds>,
       kMembers, "Gives when members expire, in Unix seconds."},
      {"spexpiretime", -5, kShowsDeadlines, kOneKey, show_member_deadlines<kSet, kAtMilliseconds>,
       kMembers, "Gives when members expire, in Unix milliseconds."},
      {"spersist", -5, kClearsDeadlines, kAlteredKey, persist_members<kSet>, kMembers,
       "Stops members from expiring."},
  });
  return kRows;
}

}  // namespace venn::families
