#include "venn/commands/jobs/set_replies.h"

#include "venn/core/algebra/evaluation.h"
#include "venn/core/set/sampler.h"

namespace venn::jobs {
namespace {

// How many members may be listed between two looks at the clock.
constexpr size_t kMembersPerPause = 1024;

// With cells, RESP2 has one flat array, and RESP3 an array of pairs.
void begin_draws(Reply& reply, size_t count, const WriteCell& cell) {
  reply.array(cell && reply.protocol() == 2 ? 2 * count : count);
}

void write_drawn(Reply& reply, Member member, const WriteCell& cell) {
  if (cell && reply.protocol() == 3) reply.array(2);
  write_member(reply, member);
  if (cell) member.with_text(cell);
}

Job reply_with_repeated_draws(Call& call, SetView set, size_t count, WriteCell cell) {
  // A reply that is not expected to fit is refused before it is built. Where the draws outnumber
  // the members, measuring those costs little.
  size_t mean_length = 0;
  if (count > set.size()) {
    size_t total = 0;
    const auto measure = [&](std::string_view member) { total += member.size(); };
    for (uint64_t cursor = 0; (cursor = set.scan_texts(cursor, kMembersPerPause, measure)) != 0;)
      co_await call.pause();
    mean_length = total / set.size();
  }
  if (count > call.reply.room() / Reply::bulk_size(mean_length)) throw ReplyTooLarge();
  begin_draws(call.reply, count, cell);
  for (size_t drawn = 0; drawn < count; ++drawn) {
    write_drawn(call.reply, set.pick(call.random()), cell);
    co_await call.pause_after_member();
  }
}

}  // namespace

Job reply_with_set(Call& call, SetView set) {
  const auto write = [&reply = call.reply](std::string_view member) { reply.bulk(member); };
  call.reply.check_room_for(set.size());
  call.reply.set(set.size());
  // Steps grow to as many members as make a chunk of the reply.
  size_t step = 16;
  uint64_t start = call.reply.position();
  for (uint64_t cursor = 0; (cursor = set.scan_texts(cursor, step, write)) != 0;) {
    const uint64_t written = call.reply.position() - start;
    if (written < OutputBuffer::kChunkSize / 2) step = std::min(2 * step, kMembersPerPause);
    start = call.reply.position();
    co_await call.pause();
  }
}

Job reply_with_members(Call& call, Expression expression, size_t limit) {
  VisitingSink sink(limit, [&reply = call.reply](std::string_view member) { reply.bulk(member); });
  Evaluation evaluation(std::move(expression), call.shared.sets.dictionary, sink);
  while (evaluation.step()) co_await call.pause();
  call.reply.set_at(call.reply_start, sink.count());
}

Job reply_with_count(Call& call, Expression expression, size_t limit) {
  Sink sink(limit);
  Evaluation evaluation(std::move(expression), call.shared.sets.dictionary, sink);
  while (evaluation.step()) co_await call.pause();
  call.reply.integer(sink.count());
}

Job write_distinct_draws(Call& call, SetView set, size_t count, WriteCell cell) {
  Sampler sampler(set, count, call.random());
  while (!sampler.prepare_some()) co_await call.pause();
  for (size_t drawn = 0; drawn < count; ++drawn) {
    write_drawn(call.reply, sampler.draw(), cell);
    co_await call.pause_after_member();
  }
}

Job reply_with_draw(Call& call, SetView set) {
  set.empty() ? call.reply.null() : write_member(call.reply, set.pick(call.random()));
  return {};
}

int64_t take_draw_count(Arguments& args) {
  const int64_t count = args.integer();
  if (count == INT64_MIN) throw CommandError(errors::out_of_range(-INT64_MAX, INT64_MAX));
  return count;
}

Job reply_with_draws(Call& call, SetView set, int64_t count, WriteCell cell) {
  const auto magnitude = static_cast<size_t>(std::abs(count));
  if (count < 0 && !set.empty())
    return reply_with_repeated_draws(call, set, magnitude, std::move(cell));
  const size_t distinct = std::min(magnitude, set.size());
  call.reply.check_room_for(distinct);
  begin_draws(call.reply, distinct, cell);
  return write_distinct_draws(call, set, distinct, std::move(cell));
}

}  // namespace venn::jobs
