#include "venn/commands/jobs/dumping.h"

#include "venn/commands/jobs/result_listing.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/dump.h"

namespace venn::jobs {
namespace {

bool restore_some(Restorer& restorer) try {
  return restorer.step();
} catch (const StorageError& error) {
  throw CommandError(std::string("ERR ") + error.what());
}

// Members that are already due must not arrive: their expiry would be logged ahead of the
// transaction that brought them. So their removal is logged after the payload.
Job restore_with_deadlines(Call& call, std::string_view key, Draft<>& set,
                           const CommitRestored& commit) {
  Effects removals;
  const auto has_due = [&] {
    return call.caller.moment.overdue == Overdue::kDelete && set.view().has_due(call.now());
  };
  do {
    while (has_due()) {
      const auto due = remove_some_due(set.value, call.shared.sets, call.now());
      Keys removal = {removal_command(*set.value), key};
      removal.insert(removal.end(), due.begin(), due.end());
      removals.add(call.db.index(), removal);
      if (has_due()) co_await call.pause();
    }
    co_await call.last_step();
  } while (has_due());
  commit(set.value, {});
  if (set.value) co_return;  // the key's own deadline had passed
  call.log_as(std::move(removals));
}

}  // namespace

Job reply_with_dump(Call& call, const Value& value) {
  const auto write = [&](std::string_view bytes) { call.reply.bulk_part(bytes); };
  Dumper dumper(value, write);
  while (dumper.step()) co_await call.pause();
  call.reply.bulk_at(call.reply_start);
}

Job restore(Call& call, std::string_view key, std::string_view payload, CommitRestored commit) {
  Draft<Restorer> source(call.shared.reclaimer, key, payload, call.shared.sets);
  while (restore_some(source.value)) co_await call.pause();
  Draft<> restored(call.shared.reclaimer, source.value.release());
  if (restored.value->has_member_deadlines()) {
    // NOLINTNEXTLINE(misc-const-correctness): awaiting it runs it
    Job rest = restore_with_deadlines(call, key, restored, commit);
    co_await rest;
    co_return;
  }

  std::string portable;
  const size_t most = longest_spelled_result(call);
  if (call.context.journal.wants_results() && !is_portable_payload(payload)) {
    Dumper dumper(*restored.value, [&](std::string_view bytes) { portable += bytes; });
    while (dumper.step() && portable.size() <= most) co_await call.pause();
    if (portable.size() > most) portable.clear();
  }
  co_await call.last_step();
  commit(restored.value, portable);
}

}  // namespace venn::jobs
