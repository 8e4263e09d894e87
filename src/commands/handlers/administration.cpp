#include "venn/commands/engine.h"
#include "venn/commands/families.h"
#include "venn/commands/session.h"
#include "venn/storage/storage_error.h"

namespace venn::families {
namespace {

// Freeing always runs in slices, so the two modes are alike.
void skip_flush_mode(Arguments& args, std::string_view error = errors::kSyntax) {
  if (!args.accept("async")) args.accept("sync");
  if (!args.empty()) throw CommandError(error);
}

void dbsize(Call& call) { call.reply.integer(call.db.size()); }

void flushdb(Call& call) {
  skip_flush_mode(call.args);
  call.db.clear();
  call.reply.ok();
}

void flushall(Call& call) {
  skip_flush_mode(call.args);
  call.engine.keyspace.clear();
  call.reply.ok();
  if (call.config.save.empty() || call.session.role == Role::kReplay) return;
  // The old snapshot must not bring the data back after a crash.
  Persistence& persistence = call.engine.persistence;
  try {
    persistence.is_busy() || call.session.transaction ? persistence.schedule_save()
                                                      : persistence.save();
  } catch (const StorageError& error) {
    call.engine.log.warning(std::string("Cannot save after FLUSHALL: ") + error.what());
  }
}

void script_flush(Call& call) {
  skip_flush_mode(call.args, "ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  call.reply.ok();
}

void function_flush(Call& call) {
  if (call.args.size() > 1)
    throw CommandError(errors::bad_subcommand_form("FUNCTION", call.request[1]));
  skip_flush_mode(call.args, "ERR FUNCTION FLUSH only supports SYNC|ASYNC option");
  call.reply.ok();
}

void shut_down(Call& call) {
  bool must_save = false;
  bool must_not_save = false;
  bool is_forced = false;
  while (!call.args.empty()) {
    if (call.args.accept("save")) {
      must_save = true;
    } else if (call.args.accept("nosave")) {
      must_not_save = true;
    } else if (call.args.accept("force")) {
      is_forced = true;
    } else if (call.request.size() == 2 && call.args.accept("abort")) {
      throw CommandError("ERR No shutdown in progress.");
    } else {
      call.args.expect("now");
    }
  }
  if (must_save && must_not_save) throw CommandError(errors::kSyntax);
  if (!call.engine.shut_down(must_save || (!must_not_save && !call.config.save.empty()),
                             is_forced)) {
    throw CommandError("ERR Errors trying to SHUTDOWN. Check logs.");
  }
}

void debug(Call& /*call*/) {
  throw CommandError("ERR DEBUG command not allowed. Venn has no DEBUG subcommands.");
}

void server_time(Call& call) {
  const int64_t now = call.engine.clock().unix_microseconds();
  call.reply.array(2);
  call.reply.bulk(Decimal(now / 1'000'000).text());
  call.reply.bulk(Decimal(now % 1'000'000).text());
}

void monitor(Call& call) {
  if (call.session.transaction)
    throw CommandError("ERR MONITOR isn't allowed for DENY BLOCKING client");
  if (call.session.role != Role::kClient) return;
  call.session.role = Role::kMonitor;
  call.engine.observers.monitors.insert(&call.session);
  call.reply.ok();
}

void slowlog_get(Call& call) {
  const auto& entries = call.engine.observers.slow_commands;
  const int64_t wanted =
      call.args.empty()
          ? 10
          : call.args.integer_in(-1, INT64_MAX, "ERR count should be greater than or equal to -1");
  call.args.expect_end();
  const size_t count =
      wanted < 0 ? entries.size() : std::min(entries.size(), static_cast<size_t>(wanted));
  Reply& reply = call.reply;
  reply.array(count);
  for (size_t i = 0; i < count; ++i) {
    const Observers::SlowCommand& entry = entries[i];
    reply.array(6);
    reply.integer(entry.id);
    reply.integer(entry.unix_seconds);
    reply.integer(entry.microseconds);
    reply.array(entry.words.size());
    for (const std::string& word : entry.words) reply.bulk(word);
    reply.bulk(entry.address);
    reply.bulk(entry.client_name);
  }
}

void slowlog_len(Call& call) { call.reply.integer(call.engine.observers.slow_commands.size()); }

void slowlog_reset(Call& call) {
  call.engine.observers.slow_commands.clear();
  call.reply.ok();
}

void memory_usage(Call& call) {
  const auto key = call.args.next();
  while (!call.args.empty()) {
    call.args.expect("samples");
    if (call.args.integer() < 0) throw CommandError(errors::kSyntax);
  }
  const Value* value = call.db.peek(key);
  value == nullptr ? call.reply.null() : call.reply.integer(call.db.memory_usage(*value));
}

}  // namespace

Rows administration() {
  constexpr std::string_view kFlushMode = "[ASYNC | SYNC]";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"dbsize", 1, kRead | kFast, kNoKeys, dbsize, "", "Counts the database's keys."},
      {"flushdb", -1, kWrite | kAllKeys, kNoKeys, flushdb, kFlushMode, "Empties the database."},
      {"flushall", -1, kWrite | kAllKeys, kNoKeys, flushall, kFlushMode, "Empties every database."},
      {"shutdown", -1, kAdmin | kStale | kNoMulti, kNoKeys, shut_down,
       "[NOSAVE | SAVE] [NOW] [FORCE]", "Saves if there are save points, and ends the server."},
      {"time", 1, kFast | kStale, kNoKeys, server_time, "", "Gives the server's time."},
      {"monitor", 1, kAdmin | kStale, kNoKeys, monitor, "", "Shows every command as it runs."},
      {"debug", -2, kAdmin | kStale, kNoKeys, debug, "subcommand", "Is always refused."},
      {"slowlog", -2, 0, kNoKeys, {}, "", "Shows slow commands."},
      {"slowlog|get", -2, kAdmin | kStale, kNoKeys, slowlog_get, "[count]",
       "Lists slow commands, newest first."},
      {"slowlog|len", 2, kAdmin | kStale, kNoKeys, slowlog_len, "", "Counts the slow commands."},
      {"slowlog|reset", 2, kAdmin | kStale, kNoKeys, slowlog_reset, "",
       "Forgets the slow commands."},
      {"memory", -2, 0, kNoKeys, {}, "", "Shows the use of memory."},
      {"memory|usage", -3, kRead, kKeyAfterSubcommand, memory_usage, "key [SAMPLES count]",
       "Gives the bytes allocated for a key. It never samples."},
      {"script", -2, 0, kNoKeys, {}, "", "For test harnesses: Venn has no scripts."},
      {"script|flush", -2, 0, kNoKeys, script_flush, kFlushMode,
       "Succeeds, there being nothing to flush."},
      {"function", -2, 0, kNoKeys, {}, "", "For test harnesses: Venn has no functions."},
      {"function|flush", -2, 0, kNoKeys, function_flush, kFlushMode,
       "Succeeds, there being nothing to flush."},
  });
  return kRows;
}

}  // namespace venn::families
