#include "venn/commands/call.h"
#include "venn/commands/families.h"

namespace venn::families {
namespace {

void sadd(Call& call) {
  const auto key = call.args.next();
  const auto members = call.args.rest();
  call.reply.integer(call.db.edit_set(key, [&](Set set) { return set.add_all(members); }));
}

void srem(Call& call) {
  const auto key = call.args.next();
  const auto members = call.args.rest();
  call.reply.integer(call.db.edit_set(key, [&](Set set) { return set.remove_all(members); }));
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

Job smembers(Call& call) {
  const SetView set = call.db.read_set(call.args.next());
  const auto write = [&reply = call.reply](Member member) {
    member.with_text([&](std::string_view text) { reply.bulk(text); });
  };
  call.reply.set(set.size());
  // Steps grow to as many members as make a chunk of the reply.
  size_t step = 16;
  uint64_t start = call.reply.position();
  for (uint64_t cursor = 0; (cursor = set.scan(cursor, step, write)) != 0;) {
    const uint64_t written = call.reply.position() - std::exchange(start, call.reply.position());
    if (written < OutputBuffer::kChunkSize / 2) step = std::min(2 * step, kMembersPerPause);
    co_await call.pause();
  }
}

void smove(Call& call) {
  const auto source = call.args.next();
  const auto destination = call.args.next();
  const auto member = call.args.next();
  const SetView from = call.db.read_set(source);
  if (!from.empty()) call.db.read_set(destination);  // a wrong type must stop the removal too
  const bool present = from.contains(member);
  if (present && source != destination) {
    call.db.edit_set(source, [&](Set set) { return set.remove(member); });
    call.db.edit_set(destination, [&](Set set) { return set.add(member); });
  }
  call.reply.integer(present);
}

}  // namespace

Rows sets() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"sadd", -3, kWrite | kGrows | kFast | kMemberAt2, kOneKey, sadd, "key member...",
       "Adds members, and counts those that are new."},
      {"srem", -3, kWrite | kFast | kMemberAt2, kOneKey, srem, "key member...",
       "Removes members, and counts those that were there."},
      {"scard", 2, kRead | kFast, kOneKey, scard, "key", "Counts a set's members."},
      {"sismember", 3, kRead | kFast | kMemberAt2, kOneKey, sismember, "key member",
       "Tells whether a member is in a set."},
      {"smismember", -3, kRead | kFast | kMemberAt2, kOneKey, smismember, "key member...",
       "Tells whether each member is in a set."},
      {"smembers", 2, kRead, kOneKey, smembers, "key", "Lists a set's members."},
      {"smove", 4, kWrite | kFast, kTwoKeys, smove, "source destination member",
       "Moves a member from one set to another."},
  });
  return kRows;
}

}  // namespace venn::families
