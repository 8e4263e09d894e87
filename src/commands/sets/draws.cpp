#include <string>
#include <vector>

#include "venn/commands/families.h"
#include "venn/commands/jobs/popping.h"
#include "venn/commands/jobs/set_replies.h"

namespace venn::families {
namespace {

Job srandmember(Call& call) {
  const auto key = call.args.next();
  if (call.args.empty()) return jobs::reply_with_draw(call, call.db.read_set(key));
  if (call.args.size() > 1) throw CommandError(errors::kSyntax);
  const int64_t count = jobs::take_draw_count(call.args);
  return jobs::reply_with_draws(call, call.db.read_set(key), count);
}

void pop_one(Call& call, std::string_view key) {
  const SetView from = call.db.read_set(key);
  if (from.empty()) {
    call.reply.null();
    return;
  }
  std::string member;
  from.pick(call.random()).with_text([&](std::string_view text) { member = text; });
  call.reply.bulk(member);
  call.log_as({"SREM", key, member});
  call.db.remove_members(key, std::array{std::string_view(member)});
}

Job spop(Call& call) {
  call.events = &events::kPop;
  const auto key = call.args.next();
  if (call.args.size() > 1) throw CommandError(errors::kSyntax);
  if (!call.args.empty())
    return jobs::pop_members(call, key, call.args.count(0, errors::kNotPositive));
  pop_one(call, key);
  return {};
}

}  // namespace

Rows set_draws() {
  using namespace key_use;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"spop", -2, kWrite | kFast, kOneKey.which_it(kTakes), spop, "key [count]",
       "Removes and returns members drawn uniformly."},
      {"srandmember", -2, kRead, kOneKey, srandmember, "key [count]",
       "Returns members drawn uniformly. A negative count allows repeats."},
  });
  return kRows;
}

}  // namespace venn::families
