#include "venn/commands/cluster/mode.h"
#include "venn/commands/families.h"
#include "venn/commands/server/flush_mode.h"
#include "venn/commands/with_parts.h"
#include "venn/platform/storage_error.h"

namespace venn::families {
namespace {

void dbsize(Call& call) { call.reply.integer(call.db.stored().size()); }

void flushdb(Call& call) {
  skip_flush_mode(call.args);
  call.db.stored().clear();
  call.reply.ok();
}

void flushall(Call& call, Keyspace& keyspace, Persistence& persistence,
              const Availability& availability, Log& log) {
  skip_flush_mode(call.args);
  keyspace.clear();
  call.reply.ok();
  if (call.config.save.empty() || availability.is_loading) return;
  // The old snapshot must not bring the data back after a crash.

  try {
    persistence.is_busy() || call.caller.is_in_unit() ? persistence.schedule_save()
                                                      : persistence.save();
  } catch (const StorageError& error) {
    log.warning(std::string("Cannot save after FLUSHALL: ") + error.what());
  }
}

size_t take_database_index(Call& call, std::string_view error) {
  return static_cast<size_t>(call.args.integer_in(INT32_MIN, INT32_MAX, error));
}

void swapdb(Call& call, Keyspace& keyspace) {
  const size_t first = take_database_index(call, "ERR invalid first DB index");
  const size_t second = take_database_index(call, "ERR invalid second DB index");
  if (std::max(first, second) >= keyspace.size()) throw CommandError(errors::kDatabaseRange);
  if (first != second) keyspace[first].swap_data(keyspace[second]);
  call.reply.ok();
}

Shutdown::Options take_shutdown_options(Call& call) {
  Shutdown::Options options;
  bool must_save = false;
  bool must_not_save = false;
  while (!call.args.empty()) {
    if (call.args.accept("save")) {
      must_save = true;
    } else if (call.args.accept("nosave")) {
      must_not_save = true;
    } else if (call.args.accept("force")) {
      options.is_forced = true;
    } else {
      call.args.expect("now");
      options.waits_for_replicas = false;
    }
  }
  if (must_save && must_not_save) throw CommandError(errors::kSyntax);
  options.saves = must_save || (!must_not_save && !call.config.save.empty());
  return options;
}

Job shut_down(Call& call, Shutdown& shutdown, const Availability& availability) {
  const auto is_nosave = [](std::string_view word) { return is_word(word, "nosave"); };
  if (availability.is_busy && std::ranges::none_of(call.request, is_nosave))
    throw CommandError(errors::kBusy);
  if (call.args.size() == 1 && call.args.accept("abort")) {
    if (!shutdown.is_pending()) throw CommandError("ERR No shutdown in progress.");
    shutdown.abort();
    call.reply.ok();
    co_return;
  }
  shutdown.request(take_shutdown_options(call));
  while (shutdown.is_pending() && call.may_wait()) co_await Call::wait();
  if (!shutdown.has_succeeded()) throw CommandError("ERR Errors trying to SHUTDOWN. Check logs.");
}

void debug(Call& /*call*/) {
  throw CommandError("ERR DEBUG command not allowed. Venn has no DEBUG subcommands.");
}

void server_time(Call& call) {
  const int64_t now = call.shared.environment.clock.unix_microseconds();
  call.reply.array(2);
  call.reply.bulk(Decimal(now / 1'000'000).text());
  call.reply.bulk(Decimal(now % 1'000'000).text());
}

void monitor(Call& call, Session& session, Observers& observers) {
  if (call.caller.transaction)
    throw CommandError("ERR MONITOR isn't allowed for DENY BLOCKING client");
  if (call.caller.role != Role::kClient) return;
  call.caller.role = Role::kMonitor;
  observers.monitors.insert(&session.outbox);
  call.reply.ok();
}

void slowlog_get(Call& call, const Observers& observers) {
  const auto& entries = observers.slow_commands;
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

void slowlog_len(Call& call, const Observers& observers) {
  call.reply.integer(observers.slow_commands.size());
}

void slowlog_reset(Call& call, Observers& observers) {
  observers.slow_commands.clear();
  call.reply.ok();
}

void module_list(Call& call) { call.reply.array(0); }

}  // namespace

Rows administration() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"dbsize", 1, kRead | kFast | kSeesAllKeys, kNoKeys, dbsize, "",
       "Counts the database's keys.", "+@keyspace"},
      {"flushdb", -1, kWrite | kChangesAllKeys, kNoKeys, flushdb, kFlushMode,
       "Empties the database.", "+@keyspace +@dangerous"},
      {"flushall", -1, kWrite | kChangesAllKeys, kNoKeys, with_parts<flushall>, kFlushMode,
       "Empties every database.", "+@keyspace +@dangerous"},
      {"swapdb", 3, kWrite | kChangesAllKeys | kFast, kNoKeys,
       limited_in_cluster<with_parts<swapdb>, refuse_whole>, "db1 db2",
       "Exchanges the keys of two databases.", "+@keyspace +@dangerous"},
      {"shutdown", -1,
       kAwaitsOthers | kAdmin | kWhileBusy | kStale | kNoMulti | kWhileLoading | kNoScript, kNoKeys,
       with_parts<shut_down>, "[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]",
       "Waits for replicas, saves if there are save points, and ends the server."},
      {"time", 1, kFast | kStale | kWhileLoading, kNoKeys, server_time, "",
       "Gives the server's time."},
      {"monitor", 1, kAdmin | kStale | kNoScript | kWhileLoading, kNoKeys, with_parts<monitor>, "",
       "Shows every command as it runs."},
      {"debug", -2, kAdmin | kStale | kNoScript | kWhileLoading, kNoKeys, debug, "subcommand",
       "Is always refused."},
      {"slowlog", -2, 0, kNoKeys, {}, "", "Shows slow commands."},
      {"slowlog|get", -2, kAdmin | kStale | kWhileLoading, kNoKeys, with_parts<slowlog_get>,
       "[count]", "Lists slow commands, newest first."},
      {"slowlog|len", 2, kAdmin | kStale | kWhileLoading, kNoKeys, with_parts<slowlog_len>, "",
       "Counts the slow commands."},
      {"slowlog|reset", 2, kAdmin | kStale | kWhileLoading, kNoKeys, with_parts<slowlog_reset>, "",
       "Forgets the slow commands."},
      {"module", -2, 0, kNoKeys, {}, "", "For tools: Venn has no modules."},
      {"module|list", 2, kAdmin | kNoScript, kNoKeys, module_list, "", "Gives an empty list."},
  });
  return kRows;
}

}  // namespace venn::families
