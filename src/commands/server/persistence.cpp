#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"
#include "venn/platform/storage_error.h"

namespace venn::families {
namespace {

constexpr std::string_view kAlreadySaving = "ERR Background save already in progress";

template <typename Work>
auto replying_with_faults(Work&& work) {
  try {
    return work();
  } catch (const StorageError& error) {
    throw CommandError(std::string("ERR ") + error.what());
  }
}

void save(Call& call, Persistence& persistence) {
  if (persistence.status().saving) throw CommandError(kAlreadySaving);
  replying_with_faults([&] { persistence.save(); });
  call.reply.ok();
}

void bgsave(Call& call, Persistence& persistence) {
  // A snapshot must not hold half of a transaction.
  const bool is_in_transaction = call.caller.transaction.has_value();
  const bool may_wait = call.args.accept("schedule") || is_in_transaction;
  call.args.expect_end();
  if (persistence.status().saving) throw CommandError(kAlreadySaving);
  if (!persistence.is_busy() && !is_in_transaction) {
    replying_with_faults([&] { persistence.start_save(); });
    call.reply.status("Background saving started");
  } else if (may_wait) {
    persistence.schedule_save();
    call.reply.status("Background saving scheduled");
  } else {
    throw CommandError(
        "ERR Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE "
        "in order to schedule a BGSAVE whenever possible.");
  }
}

void bgrewriteaof(Call& call, Persistence& persistence) {
  if (persistence.status().rewriting)
    throw CommandError("ERR Background append only file rewriting already in progress");
  const bool started = replying_with_faults([&] { return persistence.request_rewrite(); });
  call.reply.status(started ? "Background append only file rewriting started"
                            : "Background append only file rewriting scheduled");
}

void lastsave(Call& call, const Persistence& persistence) {
  call.reply.integer(persistence.status().last_save_time);
}

}  // namespace

Rows persistence() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"save", 1, kAdmin | kNoMulti | kSeesAllKeys | kNoScript, kNoKeys, with_parts<save>, "",
       "Writes a snapshot while clients wait."},
      {"bgsave", -1, kAdmin | kSeesAllKeys | kNoScript, kNoKeys, with_parts<bgsave>, "[SCHEDULE]",
       "Writes a snapshot in the background."},
      {"bgrewriteaof", 1, kAdmin | kNoScript, kNoKeys, with_parts<bgrewriteaof>, "",
       "Rewrites the append-only log in the background."},
      {"lastsave", 1, kFast | kStale | kWhileLoading, kNoKeys, with_parts<lastsave>, "",
       "Gives the Unix time of the last snapshot.", "+@admin +@dangerous"},
  });
  return kRows;
}

}  // namespace venn::families
