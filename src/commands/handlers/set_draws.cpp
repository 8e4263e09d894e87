#include <string>
#include <vector>

#include "venn/commands/call.h"
#include "venn/commands/families.h"
#include "venn/commands/member_effects.h"
#include "venn/core/algebra/evaluation.h"
#include "venn/core/set/lottery.h"

namespace venn::families {
namespace {

void write_member(Reply& reply, Member member) {
  member.with_text([&](std::string_view text) { reply.bulk(text); });
}

Job draw_distinct(Call& call, SetView set, size_t count) {
  call.reply.array(count);
  Lottery lottery(set, count, call.random());
  while (!lottery.prepare_some()) co_await call.pause();
  for (size_t drawn = 1; drawn <= count; ++drawn) {
    write_member(call.reply, lottery.draw());
    co_await call.pause_after_member();
  }
}

Job draw_with_repeats(Call& call, SetView set, size_t count) {
  // A reply that is not expected to fit is refused before it is built. Where the draws outnumber
  // the members, measuring those costs little.
  size_t mean_length = 0;
  if (count > set.size()) {
    size_t total = 0;
    const auto measure = [&](Member member) {
      member.with_text([&](std::string_view text) { total += text.size(); });
    };
    for (uint64_t cursor = 0; (cursor = set.scan(cursor, kMembersPerPause, measure)) != 0;)
      co_await call.pause();
    mean_length = total / set.size();
  }
  const size_t framing = std::string_view("$\r\n\r\n").size() + std::to_string(mean_length).size();
  if (count > call.reply.room() / (framing + mean_length)) throw ReplyTooLarge();
  call.reply.array(count);
  for (size_t drawn = 1; drawn <= count; ++drawn) {
    write_member(call.reply, set.pick(call.random()));
    co_await call.pause_after_member();
  }
}

Job srandmember(Call& call) {
  const auto key = call.args.next();
  if (call.args.empty()) {
    const SetView set = call.db.read_set(key);
    set.empty() ? call.reply.null() : write_member(call.reply, set.pick(call.random()));
    return {};
  }
  if (call.args.size() > 1) throw CommandError(errors::kSyntax);
  const int64_t count = call.args.integer();
  if (count == INT64_MIN) throw CommandError(errors::out_of_range(-INT64_MAX, INT64_MAX));
  const SetView set = call.db.read_set(key);
  const auto magnitude = static_cast<size_t>(std::abs(count));
  if (count < 0 && !set.empty()) return draw_with_repeats(call, set, magnitude);
  return draw_distinct(call, set, std::min(magnitude, set.size()));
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
  call.db.edit_set(key, [&](Set set) { return set.remove(member); });
}

// Removals must all happen in one step. Past this many, it is the remainder that is built, in
// slices, and swapped in.
bool is_removed_in_place(size_t count, size_t size) {
  return count <= std::max<size_t>(8192, size / 256);
}

Job pop_many(Call& call, std::string_view key, size_t wanted) {
  const SetView from = call.db.read_set(key);
  const size_t count = std::min(wanted, from.size());
  const bool takes_all = count == from.size();
  call.reply.set(count);
  if (count == 0) co_return;

  Value::Ptr popped = Set::make_empty("");
  Lottery lottery(from, count, call.random());
  while (!lottery.prepare_some()) co_await call.pause();
  for (size_t drawn = 1; drawn <= count; ++drawn) {
    lottery.draw().with_text([&](std::string_view text) {
      call.reply.bulk(text);
      if (!takes_all) Set(popped, call.shared.sets).add(text);
    });
    co_await call.pause_after_member();
  }

  const SetView removed(popped.get());
  Value::Ptr remainder;
  if (!takes_all && !is_removed_in_place(count, from.size())) {
    StoringSink sink(key, call.shared.sets);
    Evaluation difference(Expression::over(Operator::kDifference, std::array{from, removed}),
                          call.shared.sets.hasher, sink);
    while (difference.step()) co_await call.pause();
    remainder = sink.finish();
  }
  while (call.destination_is_held()) co_await Call::wait();

  takes_all ? call.log_as({"DEL", key}) : log_members(call, "SREM", key, removed);
  if (takes_all) {
    call.db.erase(key);
  } else if (remainder) {
    call.db.put(std::move(remainder), call.db.deadline(*from.value()));
  } else {
    call.db.edit_set(key, [&](Set set) {
      removed.for_each([&](std::string_view member) { set.remove(member); });
      return count;
    });
  }
  call.shared.reclaimer.discard(std::move(popped));
}

Job spop(Call& call) {
  const auto key = call.args.next();
  if (call.args.size() > 1) throw CommandError(errors::kSyntax);
  if (!call.args.empty()) return pop_many(call, key, call.args.count(0, errors::kNotPositive));
  pop_one(call, key);
  return {};
}

}  // namespace

Rows set_draws() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"spop", -2, kWrite | kFast, kOneKey, spop, "key [count]",
       "Removes and returns members drawn uniformly."},
      {"srandmember", -2, kRead, kOneKey, srandmember, "key [count]",
       "Returns members drawn uniformly. A negative count allows repeats."},
  });
  return kRows;
}

}  // namespace venn::families
