#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

void multi(Call& call) {
  if (call.caller.transaction) throw CommandError("ERR MULTI calls can not be nested");
  call.caller.transaction.emplace();
  call.reply.ok();
}

Job exec(Call& call, Invoker& invoker) {
  Caller& caller = call.caller;
  if (!caller.transaction) throw CommandError("ERR EXEC without MULTI");
  call.states_effects = true;  // each queued command states its own
  if (caller.transaction->is_doomed) {
    caller.end_transaction();
    throw CommandError("EXECABORT Transaction discarded because of previous errors.");
  }
  const size_t count = caller.transaction->queued.size();
  if (caller.watches.any_changed(caller.moment)) {
    caller.end_transaction();
    call.reply.null_array();
    return {};
  }
  call.reply.array(count);
  return invoker.run_queue(call);
}

void discard(Call& call) {
  if (!call.caller.transaction) throw CommandError("ERR DISCARD without MULTI");
  call.caller.end_transaction();
  call.reply.ok();
}

void watch(Call& call, WatchedKeys& watched) {
  if (call.caller.transaction) throw CommandError("ERR WATCH inside MULTI is not allowed");
  for (const std::string_view key : call.args.rest())
    call.caller.watches.add(watched, call.db, key);
  call.reply.ok();
}

void unwatch(Call& call) {
  call.caller.watches.clear();
  call.reply.ok();
}

}  // namespace

Rows transactions() {
  using namespace key_use;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"multi", 1, kWhileBusy | kUnqueued | kStale | kFast | kNoScript | kWhileLoading, kNoKeys,
       multi, "", "Begins a transaction."},
      {"exec", 1, kUnqueued | kStale | kRunsQueue | kNoScript | kWhileLoading, kNoKeys,
       with_parts<exec>, "", "Runs a transaction, as if at one instant."},
      {"discard", 1, kWhileBusy | kUnqueued | kStale | kFast | kNoScript | kWhileLoading, kNoKeys,
       discard, "", "Abandons a transaction."},
      {"watch", -2, kUnqueued | kStale | kFast | kNoScript | kWhileLoading,
       kEveryKey.which_it(kInspects), with_parts<watch>, "key...",
       "Makes the next EXEC fail if these keys change."},
      {"unwatch", 1, kWhileBusy | kStale | kFast | kNoScript | kWhileLoading, kNoKeys, unwatch, "",
       "Stops watching all keys."},
  });
  return kRows;
}

}  // namespace venn::families
