#include "venn/commands/dispatch.h"
#include "venn/commands/families.h"
#include "venn/commands/session.h"

namespace venn::families {
namespace {

void multi(Call& call) {
  if (call.session.transaction) throw CommandError("ERR MULTI calls can not be nested");
  call.session.transaction.emplace();
  call.reply.ok();
}

void exec(Call& call) {
  Session& session = call.session;
  if (!session.transaction) throw CommandError("ERR EXEC without MULTI");
  call.states_effects = true;  // each queued command states its own
  if (session.transaction->is_doomed) {
    session.end_transaction();
    throw CommandError("EXECABORT Transaction discarded because of previous errors.");
  }
  if (session.watches.any_changed()) {
    call.reply.null_array();
  } else {
    call.reply.array(session.transaction->queued.size());
    for (const auto& [command, request] : session.transaction->queued)
      run_queued(session, *command, request.words());
  }
  session.end_transaction();
}

void discard(Call& call) {
  if (!call.session.transaction) throw CommandError("ERR DISCARD without MULTI");
  call.session.end_transaction();
  call.reply.ok();
}

void watch(Call& call) {
  if (call.session.transaction) throw CommandError("ERR WATCH inside MULTI is not allowed");
  for (const std::string_view key : call.args.rest()) call.session.watches.add(call.db, key);
  call.reply.ok();
}

void unwatch(Call& call) {
  call.session.watches.clear();
  call.reply.ok();
}

}  // namespace

Rows transactions() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"multi", 1, kUnqueued | kStale | kFast, kNoKeys, multi, "", "Begins a transaction."},
      {"exec", 1, kUnqueued | kStale, kNoKeys, exec, "",
       "Runs a transaction, with no other command in between."},
      {"discard", 1, kUnqueued | kStale | kFast, kNoKeys, discard, "", "Abandons a transaction."},
      {"watch", -2, kUnqueued | kStale | kFast, kEveryKey, watch, "key...",
       "Makes the next EXEC fail if these keys change."},
      {"unwatch", 1, kStale | kFast, kNoKeys, unwatch, "", "Stops watching all keys."},
  });
  return kRows;
}

}  // namespace venn::families
