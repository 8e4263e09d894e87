#pragma once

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

// These write `count` members, without a header.
Job write_distinct_draws(Call& call, SetView set, size_t count);
// As an array.
Job reply_with_repeated_draws(Call& call, SetView set, size_t count);

}  // namespace venn::jobs
