#include "venn/commands/engine.h"
#include "venn/commands/expiry_option.h"
#include "venn/commands/families.h"
#include "venn/commands/session.h"
#include "venn/storage/dump.h"
#include "venn/storage/storage_error.h"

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

void save(Call& call) {
  Persistence& persistence = call.engine.persistence;
  if (persistence.status().saving) throw CommandError(kAlreadySaving);
  replying_with_faults([&] { persistence.save(); });
  call.reply.ok();
}

void bgsave(Call& call) {
  Persistence& persistence = call.engine.persistence;
  // A snapshot must not hold half of a transaction.
  const bool is_in_transaction = call.session.transaction.has_value();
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

void bgrewriteaof(Call& call) {
  Persistence& persistence = call.engine.persistence;
  if (persistence.status().rewriting)
    throw CommandError("ERR Background append only file rewriting already in progress");
  // What a transaction has done so far will be in the new base, so must not follow it too.
  call.engine.journal.commit();
  const bool started = replying_with_faults([&] { return persistence.request_rewrite(); });
  call.reply.status(started ? "Background append only file rewriting started"
                            : "Background append only file rewriting scheduled");
}

void lastsave(Call& call) { call.reply.integer(call.engine.persistence.status().last_save_time); }

void dump(Call& call) {
  const Value* value = call.db.read(call.args.next());
  value == nullptr ? call.reply.null() : call.reply.bulk(dump_value(*value));
}

struct RestoreOptions {
  explicit RestoreOptions(Arguments& args) {
    bool has_frequency = false;
    while (!args.empty()) {
      if (args.accept("replace")) {
        may_replace = true;
      } else if (args.accept("absttl")) {
        is_absolute = true;
      } else if (!has_frequency && args.accept("idletime")) {
        idle_seconds = args.integer();
        if (idle_seconds < 0) throw CommandError("ERR Invalid IDLETIME value, must be >= 0");
      } else if (!idle_seconds && args.accept("freq")) {
        has_frequency = true;
        if (!std::in_range<uint8_t>(args.integer()))
          throw CommandError("ERR Invalid FREQ value, must be >= 0 and <= 255");
      } else {
        throw CommandError(errors::kSyntax);
      }
    }
  }

  bool may_replace = false;
  bool is_absolute = false;
  std::optional<int64_t> idle_seconds;
};

void restore(Call& call) {
  const auto key = call.args.next();
  const auto ttl_text = call.args.next();
  const auto payload = call.args.next();
  const RestoreOptions options(call.args);
  if (!options.may_replace && call.db.peek(key) != nullptr)
    throw CommandError("BUSYKEY Target key name already exists.");
  const int64_t ttl = to_integer(ttl_text);
  if (ttl < 0) throw CommandError("ERR Invalid TTL value, must be >= 0");
  Value::Ptr value =
      replying_with_faults([&] { return restore_value(key, payload, call.shared.sets); });

  const Deadline deadline =
      ttl == 0 ? Deadline()
               : to_deadline(call, ttl, options.is_absolute ? kAtMilliseconds : kInMilliseconds);
  if (deadline && call.has_passed(*deadline)) {
    if (call.db.erase(key)) call.log_as({"DEL", key});
  } else {
    call.log_as(
        {"RESTORE", key, Decimal(deadline.value_or(0)).text(), payload, "REPLACE", "ABSTTL"});
    call.db.put(std::move(value), deadline);
    if (options.idle_seconds)
      call.db.set_idle_milliseconds(key,
                                    std::min<int64_t>(*options.idle_seconds, INT32_MAX) * 1000);
  }
  call.reply.ok();
}

}  // namespace

Rows persistence() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"save", 1, kAdmin | kNoMulti, kNoKeys, save, "", "Writes a snapshot while clients wait."},
      {"bgsave", -1, kAdmin, kNoKeys, bgsave, "[SCHEDULE]", "Writes a snapshot in the background."},
      {"bgrewriteaof", 1, kAdmin, kNoKeys, bgrewriteaof, "",
       "Rewrites the append-only log in the background."},
      {"lastsave", 1, kFast | kStale, kNoKeys, lastsave, "",
       "Gives the Unix time of the last snapshot."},
      {"dump", 2, kRead, kOneKey, dump, "key", "Returns a value in the form that RESTORE takes."},
      {"restore", -4, kWrite | kGrows, kOneKey, restore,
       "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]",
       "Creates a key from what DUMP returned."},
  });
  return kRows;
}

}  // namespace venn::families
