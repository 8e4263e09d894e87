#include <array>

#include "venn/commands/families.h"
#include "venn/commands/jobs/set_replies.h"

namespace venn::families {
namespace {

void sadd(Call& call) {
  const auto key = call.args.next();
  call.reply.integer(call.db.add_members(key, call.args.rest()));
}

void srem(Call& call) {
  const auto key = call.args.next();
  call.reply.integer(call.db.remove_members(key, call.args.rest()));
}

void scard(Call& call) { call.reply.integer(call.db.read_set(call.args.next()).size()); }

void sismember(Call& call) {
  const SetView set = call.db.read_set(call.args.next());
  call.reply.integer(set.contains(call.args.next()));
}

void smismember(Call& call) {
  const SetView set = call.db.read_set(call.args.next());
  call.reply.array(call.args.size());
  set.contains_each(call.args.rest(), [&](bool present) { call.reply.integer(present); });
}

Job smembers(Call& call) { return jobs::reply_with_set(call, call.db.read_set(call.args.next())); }

void smove(Call& call) {
  const auto source = call.args.next();
  const auto destination = call.args.next();
  const Texts member = call.args.rest();
  const SetView from = call.db.read_set(source);
  if (!from.empty()) call.db.read_set(destination);  // a wrong type must stop the removal too
  const std::optional<int64_t> deadline = from.deadline_of(member[0]);
  if (deadline && source != destination) {
    call.db.remove_members(source, member);
    const bool is_new = call.db.add_members(destination, member) != 0;
    if (deadline != kForever || !is_new)
      call.db.set_member_deadlines(destination, member, *deadline);
  }
  call.reply.integer(deadline.has_value());
}

}  // namespace

Rows sets() {
  using namespace key_use;
  constexpr unsigned kOnMembers = kFast | kBrief | kMemberAt2;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"sadd",
       -3,
       kWrite | kGrows | kOnMembers,
       kOneKey.which_it(kAdds),
       {sadd, kSumOverMembers},
       "key member...",
       "Adds members, and counts those that are new."},
      {"srem",
       -3,
       kWrite | kOnMembers,
       kOneKey.which_it(kTrims),
       {srem, kSumOverMembers},
       "key member...",
       "Removes members, and counts those that were there."},
      {"scard", 2, kRead | kFast | kBrief, kOneKey.which_it(kInspects), scard, "key",
       "Counts a set's members."},
      {"sismember", 3, kRead | kOnMembers, kOneKey.which_it(kInspects), sismember, "key member",
       "Tells whether a member is in a set."},
      {"smismember",
       -3,
       kRead | kOnMembers,
       kOneKey,
       {smismember, kAnswerForEachMember},
       "key member...",
       "Tells whether each member is in a set."},
      {"smembers", 2, kRead, kOneKey, smembers, "key", "Lists a set's members."},
      {"smove", 4, kWrite | kFast, kTwoKeys.which_it(kTakes, kAdds), smove,
       "source destination member", "Moves a member from one set to another."},
  });
  return kRows;
}

}  // namespace venn::families
