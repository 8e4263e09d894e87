#include "venn/commands/jobs/result_listing.h"

#include "venn/commands/jobs/member_effects.h"

namespace venn::jobs {

size_t longest_spelled_result(const Call& call) {
  // It is copied twice on its way, and must stay well under a replica's usual output limit.
  return std::min(size_t{64 * kMebibyte}, call.context.budget.allowance() / 4);
}

Job ResultListing::list(SetView result) {
  const size_t most = longest_spelled_result(call_);
  if (!call_.context.journal.wants_results() || result.size() > most / Reply::bulk_size(1))
    co_return;
  const auto add = [&](Texts effect) { effects_.add(call_.db.index(), effect); };
  add(std::to_array<std::string_view>({"DEL", key_}));
  uint64_t cursor = 0;
  while ((cursor = state_some_members("SADD", key_, result, cursor, add)) != 0 &&
         effects_.bytes() <= most)
    co_await call_.pause();
  if (cursor != 0) effects_ = {};
}

void ResultListing::correct(std::string_view member, bool is_present) {
  const std::string_view verb = is_present ? "SADD" : "SREM";
  if (!effects_.empty()) effects_.add(call_.db.index(), std::array{verb, key_, member});
}

}  // namespace venn::jobs
