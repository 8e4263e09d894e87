#include "venn/commands/jobs/scanning.h"

#include "venn/core/glob.h"
#include "venn/db/past_keys.h"
#include "venn/resp/messages.h"

namespace venn::jobs {
namespace {

// How many texts may be looked at between two looks at the clock.
constexpr size_t kTextsPerPause = 512;

}  // namespace

bool matches(std::string_view pattern, std::string_view text) {
  return pattern == "*" || glob_matches(pattern, text);
}

void finish_scan(Call& call, uint64_t cursor, size_t count) {
  call.reply.insert_at(call.reply_start, encode_reply(2, [&](Reply& head) {
                         head.array(2);
                         head.bulk(std::to_string(cursor));
                         head.array(count);
                       }));
}

Job scan_set(Call& call, SetView set, uint64_t cursor, size_t count, std::string_view pattern) {
  size_t found = 0;
  const auto offer = [&](std::string_view text) {
    count -= count > 0 ? 1U : 0U;
    if (!matches(pattern, text)) return;
    call.reply.bulk(text);
    ++found;
  };
  for (;;) {
    const bool is_last_step = count <= kTextsPerPause;
    cursor = set.scan_texts(cursor, std::clamp<size_t>(count, 1, kTextsPerPause), offer);
    if (is_last_step || cursor == 0) break;
    co_await call.pause();
  }
  finish_scan(call, cursor, found);
}

Job list_keys(Call& call, std::string_view pattern) {
  const PastKeys::Filter is_wanted = [&](std::string_view key) {
    return matches(pattern, key) && call.caller.may_see(key);
  };
  PastKeys keys(call.db, is_wanted, PastKeys::Remembers::kNames, call.must_restart);
  size_t found = 0;
  const std::function<void(std::string_view)> write = [&](std::string_view key) {
    call.reply.bulk(key);
    ++found;
  };
  while (keys.visit_some(kTextsPerPause, write)) co_await call.pause();
  call.reply.array_at(call.reply_start, found);
}

Job pick_key(Call& call) {
  // A replica cannot delete the expired keys that it picks, so it has to give up at some point.
  constexpr size_t kTriesOnReplica = 100;
  const bool may_delete = call.caller.moment.overdue != Overdue::kHide;
  for (size_t tries = 1; call.db.stored().size() > 0; ++tries) {
    const Value& picked = call.db.stored().keys().pick(call.random());
    const std::string key(picked.label());
    if (!call.db.is_overdue(picked) || call.db.peek(key) != nullptr ||
        (!may_delete && tries >= kTriesOnReplica)) {
      call.reply.bulk(key);
      co_return;
    }
    // What it has deleted stays so, and it has nothing else to lose.
    co_await Job::Pause{may_delete && call.pause().is_due, Stop::kRestart};
  }
  call.reply.null();
}

Job pick_visible_key(Call& call) {
  const PastKeys::Filter is_visible = [&](std::string_view key) {
    return call.caller.may_see(key);
  };
  for (size_t tries = std::min(call.db.stored().size(), kTextsPerPause); tries > 0; --tries) {
    const Value& picked = call.db.stored().keys().pick(call.random());
    if (!is_visible(picked.label()) || call.db.is_overdue(picked)) continue;
    call.reply.bulk(picked.label());
    co_return;
  }

  // They are rare, so each in turn takes the place of the one before, with odds of one in so many.
  PastKeys keys(call.db, is_visible, PastKeys::Remembers::kNames, call.must_restart);
  std::optional<std::string> chosen;
  uint64_t seen = 0;
  const std::function<void(std::string_view)> offer = [&](std::string_view key) {
    if (call.random().below(++seen) == 0) chosen = key;
  };
  while (keys.visit_some(kTextsPerPause, offer)) co_await call.pause();
  call.reply.bulk_or_null(chosen);
}

}  // namespace venn::jobs
