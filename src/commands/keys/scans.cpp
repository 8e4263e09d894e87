#include <array>

#include "venn/commands/families.h"
#include "venn/commands/jobs/scanning.h"
#include "venn/commands/keys/scan_arguments.h"
#include "venn/commands/with_parts.h"
#include "venn/core/set/value_types.h"

namespace venn::families {
namespace {

struct KeyScanOptions : MemberScanOptions {
  explicit KeyScanOptions(Arguments& args) {
    while (!args.empty()) {
      if (args.accept("type")) {
        type = args.next();
      } else if (args.accept("member")) {
        member = args.next();
      } else {
        take_one(args, false);
      }
    }
  }

  std::optional<std::string_view> type;
  std::optional<std::string_view> member;
};

// It looks at the one deadline, since a lookup would first remove every member that is due.
bool is_set_with(const Value& value, std::string_view member, int64_t now) {
  if (value.type() != ValueType::kSet) return false;
  const std::optional<int64_t> deadline = SetView(&value).deadline_of(member);
  return deadline && *deadline > now;
}

// The filter tells what SISMEMBER would, so it takes the same rights. Passing over the key instead
// would let a job that erases a member end as if it had.
void demand_sismember(const Caller& caller, const CommandTable& commands, std::string_view key,
                      std::string_view member) {
  if (!caller.is_restricted()) return;
  const std::array<std::string_view, 3> request{"sismember", key, member};
  caller.user->demand(caller, *commands.resolve(request), request, User::Occasion::kArrival);
}

void scan(Call& call, const CommandTable& commands) {
  const uint64_t cursor = take_scan_cursor(call.args);
  const KeyScanOptions options(call.args);
  size_t found = 0;
  const uint64_t next =
      call.db.stored().keys().scan(cursor, options.count, [&](const Value& value) {
        const bool has_type = !options.type || is_word(*options.type, name_of(value.type()));
        if (!has_type || call.db.is_expired(value) ||
            !jobs::matches(options.pattern, value.label()))
          return;
        if (!call.caller.may_see(value.label())) return;
        if (options.member) {
          demand_sismember(call.caller, commands, value.label(), *options.member);
          if (!is_set_with(value, *options.member, call.now())) return;
        }
        call.reply.bulk(value.label());
        ++found;
      });
  jobs::finish_scan(call, next, found);
}

Job list_keys(Call& call) { return jobs::list_keys(call, call.args.next()); }

Job randomkey(Call& call) {
  return call.caller.sees_every_key() ? jobs::pick_key(call) : jobs::pick_visible_key(call);
}

Job sscan(Call& call) {
  const auto key = call.args.next();
  const uint64_t cursor = take_scan_cursor(call.args);
  const SetView set = call.db.read_set(key);
  MemberScanOptions options;
  if (!set.empty()) options.take(call.args, false);
  return jobs::scan_set(call, set, cursor, options.count, options.pattern);
}

}  // namespace

Rows scans() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"scan", -2, kRead | kSeesAllKeys, kNoKeys, with_parts<scan>,
       "cursor [MATCH pattern] [COUNT count] [TYPE type] [MEMBER member]",
       "Walks through the keys. MEMBER, Venn's own, keeps the sets that hold it."},
      {"keys", 2, kRead | kSeesAllKeys, kNoKeys, list_keys, "pattern",
       "Lists the keys that match a pattern.", "+@dangerous"},
      {"randomkey", 1, kRead | kSeesAllKeys, kNoKeys, randomkey, "",
       "Returns a key drawn uniformly."},
  });
  return kRows;
}

Rows set_scans() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"sscan", -3, kRead, kOneKey, sscan, "key cursor [MATCH pattern] [COUNT count]",
       "Walks through a set's members."},
  });
  return kRows;
}

}  // namespace venn::families
