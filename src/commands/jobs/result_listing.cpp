#include "venn/commands/jobs/result_listing.h"

#include "venn/commands/jobs/member_effects.h"

namespace venn::jobs {

Job ResultListing::list(SetView result) {
  is_listed_ = call_.is_logged();
  if (!is_listed_) co_return;
  const auto add = [&](Texts effect) { effects_.add(call_.db.index(), effect); };
  add(std::to_array<std::string_view>({"DEL", key_}));
  for (uint64_t cursor = 0; (cursor = state_some_members("SADD", key_, result, cursor, add)) != 0;)
    co_await call_.pause();
}

void ResultListing::correct(std::string_view member, bool is_present) {
  const std::string_view verb = is_present ? "SADD" : "SREM";
  if (is_listed_) effects_.add(call_.db.index(), std::array{verb, key_, member});
}

void ResultListing::log(SetView result) {
  if (is_listed_) {
    call_.log_as(std::move(effects_));
    return;
  }
  // The log or a replica may have begun since.
  call_.log_as({"DEL", key_});
  log_members(call_, "SADD", key_, result);
}

}  // namespace venn::jobs
