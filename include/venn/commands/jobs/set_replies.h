#pragma once

#include <functional>

#include "venn/core/algebra/expression.h"
#include "venn/engine/execution/call.h"

// Jobs that answer from sets, however large, and change nothing.
namespace venn::jobs {

inline void write_member(Reply& reply, Member member) {
  member.with_text([&](std::string_view text) { reply.bulk(text); });
}

Job reply_with_set(Call& call, SetView set);
Job reply_with_members(Call& call, Expression expression, size_t limit);
Job reply_with_count(Call& call, Expression expression, size_t limit);

// Writes the score or the value that a member has.
using WriteCell = std::function<void(std::string_view member)>;

// Writes `count` members, without a header.
Job write_distinct_draws(Call& call, SetView set, size_t count, WriteCell cell = {});

// Replies with one member, or null.
Job reply_with_draw(Call& call, SetView set);
int64_t take_draw_count(Arguments& args);
// Replies with an array. A negative count allows repeats.
Job reply_with_draws(Call& call, SetView set, int64_t count, WriteCell cell = {});

}  // namespace venn::jobs
