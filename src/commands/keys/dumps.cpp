#include <array>

#include "venn/commands/families.h"
#include "venn/commands/jobs/dumping.h"
#include "venn/commands/keys/expiry_option.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

Job dump(Call& call) {
  if (const Value* value = call.db.read(call.args.next()))
    return jobs::reply_with_dump(call, *value);
  call.reply.null();
  return {};
}

struct RestoreOptions {
  explicit RestoreOptions(Arguments& args) {
    while (!args.empty()) {
      if (args.accept("replace")) {
        may_replace = true;
      } else if (args.accept("absttl")) {
        is_absolute = true;
      } else if (!frequency && args.accept("idletime")) {
        idle_seconds = args.integer();
        if (idle_seconds < 0) throw CommandError("ERR Invalid IDLETIME value, must be >= 0");
      } else if (!idle_seconds && args.accept("freq")) {
        frequency = args.integer();
        if (!std::in_range<uint8_t>(*frequency))
          throw CommandError("ERR Invalid FREQ value, must be >= 0 and <= 255");
      } else {
        throw CommandError(errors::kSyntax);
      }
    }
  }

  void check_room_at(DatabaseHandle database, std::string_view key) const {
    if (!may_replace && database.peek(key) != nullptr)
      throw CommandError("BUSYKEY Target key name already exists.");
  }

  bool may_replace = false;
  bool is_absolute = false;
  std::optional<int64_t> idle_seconds;
  std::optional<int64_t> frequency;
};

Job restore(Call& call, ServerStats& stats) {
  const auto key = call.args.next();
  const auto ttl_text = call.args.next();
  const auto payload = call.args.next();
  const RestoreOptions options(call.args);
  options.check_room_at(call.db, key);
  const int64_t ttl = to_integer(ttl_text);
  if (ttl < 0) throw CommandError("ERR Invalid TTL value, must be >= 0");

  ++stats.checked_payloads;
  return jobs::restore(
      call, key, payload, [=, &call](Value::Ptr& value, std::string_view portable) {
        options.check_room_at(call.db, key);  // it may have been taken meanwhile
        const TimeForm form = options.is_absolute ? kAtMilliseconds : kInMilliseconds;
        const Deadline deadline = ttl == 0 ? Deadline() : to_deadline(call, ttl, form);
        call.reply.ok();
        if (deadline && call.has_passed(*deadline)) {
          if (call.db.erase(key)) call.log_as({"DEL", key});
          return;
        }
        const Decimal end(deadline.value_or(0));
        const auto words_with = [&](std::string_view logged) {
          return Keys{"RESTORE", key, end.text(), logged, "REPLACE", "ABSTTL"};
        };
        Effects respelled;
        if (!portable.empty()) respelled.add(call.db.index(), words_with(portable));
        call.log_as(words_with(payload), respelled);
        call.events = &events::kRestore;
        call.db.put(std::move(value), deadline);
        if (options.frequency && call.shared.usage.counts_uses)
          call.db.set_stamp(key, UsageRules::stamp_for_frequency(
                                     static_cast<uint32_t>(*options.frequency), call.now()));
        if (options.idle_seconds && !call.shared.usage.counts_uses) {
          const int64_t idle = std::min<int64_t>(*options.idle_seconds, INT32_MAX) * 1000;
          call.db.set_stamp(key, UsageRules::stamp_for_idle(idle, call.now()));
        }
      });
}

}  // namespace

Rows dumps() {
  constexpr KeyPositions kDestination{1, 1, 1, 0, 1};
  constexpr KeyPositions kArriving{
      .first = 1, .last = 1, .step = 1, .destination = 1, .routing = Routing::kImports};
  constexpr std::string_view kRestoreSyntax =
      "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"dump", 2, kRead, kOneKey, dump, "key", "Returns a value in the form that RESTORE takes.",
       "+@keyspace"},
      {"restore", -4, kWrite | kGrows, kDestination, with_parts<restore>, kRestoreSyntax,
       "Creates a key from what DUMP returned.", "+@keyspace +@dangerous"},
      {"restore-asking", -4, kWrite | kGrows, kArriving, with_parts<restore>, kRestoreSyntax,
       "The same, in a slot that is arriving. MIGRATE sends it in Cluster mode.",
       "+@keyspace +@dangerous"},
  });
  return kRows;
}

}  // namespace venn::families
