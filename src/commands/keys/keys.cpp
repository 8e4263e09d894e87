#include "venn/commands/cluster/mode.h"
#include "venn/commands/families.h"
#include "venn/core/set/value_types.h"
#include "venn/db/prefetch.h"
#include "venn/engine/execution/call.h"

namespace venn::families {
namespace {

template <typename Counts>
void reply_with_count_of_keys(Call& call, Counts&& counts) {
  size_t count = 0;
  for_each_key(call.db.stored(), call.args.rest(),
               [&](std::string_view key) { count += counts(key) ? 1U : 0U; });
  call.reply.integer(count);
}

void del(Call& call) {
  reply_with_count_of_keys(call, [&](std::string_view key) { return call.db.erase(key); });
}

void exists(Call& call) {
  reply_with_count_of_keys(call,
                           [&](std::string_view key) { return call.db.inspect(key) != nullptr; });
}

void touch(Call& call) {
  Moment touching = call.caller.moment;  // even for a client with NO-TOUCH
  touching.touches = true;
  DatabaseHandle database(call.db.stored(), touching);
  reply_with_count_of_keys(call,
                           [&](std::string_view key) { return database.read(key) != nullptr; });
}

void type(Call& call) {
  const Value* value = call.db.inspect(call.args.next());
  call.reply.status(value == nullptr ? "none" : name_of(value->type()));
}

// The value keeps its deadline.
void transfer(DatabaseHandle from, const Value& value, DatabaseHandle to,
              std::string_view new_key) {
  const Deadline deadline = from.deadline(value);
  Value::Ptr taken = from.take(value.label());
  if (taken->label() != new_key) Value::relabel(taken, new_key);
  to.put(std::move(taken), deadline);
}

// False if the key stays where it is.
bool rename_if(Call& call, bool may_replace) {
  const Value* value = call.db.peek(call.args.next());
  const auto new_key = call.args.next();
  if (value == nullptr) throw CommandError(errors::kNoSuchKey);
  if (value->label() == new_key || (call.db.peek(new_key) != nullptr && !may_replace)) return false;
  call.events = &events::kRename;
  transfer(call.db, *value, call.db, new_key);
  return true;
}

void rename_key(Call& call) {
  rename_if(call, true);
  call.reply.ok();
}

void renamenx(Call& call) { call.reply.integer(rename_if(call, false)); }

void move_key(Call& call) {
  const auto key = call.args.next();
  DatabaseHandle target = call.database(call.args.next());
  if (target.index() == call.db.index()) throw CommandError(errors::kSameObject);
  const Value* value = call.db.peek(key);
  const bool moves = value != nullptr && target.peek(key) == nullptr;
  call.events = &events::kMove;
  if (moves) transfer(call.db, *value, target, key);
  call.reply.integer(moves);
}

void copy_key(Call& call) {
  const auto source = call.args.next();
  const auto destination = call.args.next();
  DatabaseHandle target = call.db;
  bool may_replace = false;
  while (!call.args.empty()) {
    if (call.args.accept("replace")) {
      may_replace = true;
    } else {
      call.args.expect("db");
      target = call.database(call.args.next());
    }
  }
  if (target.index() == call.db.index() && source == destination)
    throw CommandError(errors::kSameObject);
  const Value* value = call.db.read(source);
  const bool copies = value != nullptr && (may_replace || target.peek(destination) == nullptr);
  if (copies) {
    call.events = &events::kCopy;
    call.check_room_for(value->payload().size());
    Value::Ptr copy = value->clone(destination);
    if (copy->is_set()) Set(copy, call.shared.sets).compact();
    target.put(std::move(copy), call.db.deadline(*value));
  }
  call.reply.integer(copies);
}

void object_encoding(Call& call) {
  const Value* value = call.db.inspect(call.args.next());
  value == nullptr ? call.reply.null() : call.reply.bulk(encoding_name(*value));
}

constexpr std::string_view kPolicyNote =
    " Please note that when switching between policies at runtime LRU and LFU data will take some "
    "time to adjust.";

void object_idletime(Call& call) {
  const Value* value = call.db.inspect(call.args.next());
  if (value == nullptr) {
    call.reply.null();
    return;
  }
  if (call.shared.usage.counts_uses) {
    throw CommandError("ERR An LFU maxmemory policy is selected, idle time not tracked." +
                       std::string(kPolicyNote));
  }
  call.reply.integer(UsageRules::idle_milliseconds(*value, call.now()) / 1000);
}

void object_freq(Call& call) {
  const Value* value = call.db.inspect(call.args.next());
  if (value == nullptr) {
    call.reply.null();
    return;
  }
  if (!call.shared.usage.counts_uses) {
    throw CommandError(
        "ERR An LFU maxmemory policy is not selected, access frequency not tracked." +
        std::string(kPolicyNote));
  }
  call.reply.integer(call.shared.usage.frequency(*value, call.now()));
}

void object_refcount(Call& call) {
  call.db.inspect(call.args.next()) == nullptr ? call.reply.null() : call.reply.integer(1);
}

}  // namespace

Rows keys() {
  using namespace key_use;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"del",
       -2,
       kWrite,
       kEveryKey.which_it(kErases),
       {del, kSumOverKeys},
       "key...",
       "Deletes keys. Large values are freed in slices."},
      {"unlink",
       -2,
       kWrite | kFast,
       kEveryKey.which_it(kErases),
       {del, kSumOverKeys},
       "key...",
       "The same as DEL."},
      {"exists",
       -2,
       kRead | kFast,
       kEveryKey.which_it(kInspects),
       {exists, kSumOverKeys},
       "key...",
       "Counts the keys that exist."},
      {"touch",
       -2,
       kRead | kFast,
       kEveryKey.which_it(kInspects),
       {touch, kSumOverKeys},
       "key...",
       "Marks keys as used, and counts those that exist."},
      {"type", 2, kRead | kFast, kOneKey.which_it(kInspects), type, "key", "Names a key's type."},
      {"rename", 3, kWrite, kTwoKeys.which_it(kTakes, kReplaces), rename_key, "key newkey",
       "Renames a key, replacing any other of that name."},
      {"renamenx", 3, kWrite | kFast, kTwoKeys.which_it(kTakes, kCreates), renamenx, "key newkey",
       "Renames a key if the new name is free."},
      {"move", 3, kWrite | kFast, kOneKey, limited_in_cluster<move_key, refuse_whole>, "key db",
       "Moves a key to another database."},
      {"copy",
       -3,
       kWrite | kGrows,
       {1, 2, 1, 0, 2},
       copy_key,
       "source destination [DB db] [REPLACE]",
       "Copies a key. A large set shares its memory with the copy."},
      {"object", -2, 0, kNoKeys, {}, "", "Shows how a key is held."},
      {"object|encoding", 3, kRead, kKeyAfterSubcommand.which_it(kInspects), object_encoding, "key",
       "Names a value's encoding."},
      {"object|idletime", 3, kRead, kKeyAfterSubcommand.which_it(kInspects), object_idletime, "key",
       "Gives the seconds since a key was used."},
      {"object|freq", 3, kRead, kKeyAfterSubcommand.which_it(kInspects), object_freq, "key",
       "Gives a key's logarithmic count of uses, under an LFU policy."},
      {"object|refcount", 3, kRead, kKeyAfterSubcommand.which_it(kInspects), object_refcount, "key",
       "Gives 1 for any key."},
  });
  return kRows;
}

}  // namespace venn::families
