#include <array>
#include <cmath>

#include "venn/commands/families.h"
#include "venn/commands/hashes/assigning.h"
#include "venn/commands/sets/columns.h"
#include "venn/core/floats.h"

namespace venn::families {
namespace {

size_t assign_named_fields(Call& call) {
  const auto key = call.args.next();
  if (call.args.size() % 2 != 0) throw CommandError(errors::wrong_arity(call.command.name));
  return assign_fields(call, key, call.args.rest());
}

void hset(Call& call) { call.reply.integer(assign_named_fields(call)); }

void hmset(Call& call) {
  assign_named_fields(call);
  call.reply.ok();
}

void hsetnx(Call& call) {
  const auto key = call.args.next();
  const Texts pair = call.args.rest();
  call.reply.integer(call.db.read_hash(key).find(pair[0]) ? 0 : assign_fields(call, key, pair));
}

void hdel(Call& call) {
  const auto key = call.args.next();
  call.reply.integer(call.db.remove_fields(key, call.args.rest()));
}

std::optional<std::string_view> read_named_field(Call& call) {
  const HashView hash = call.db.read_hash(call.args.next());
  return hash.find(call.args.next());
}

void hget(Call& call) { call.reply.bulk_or_null(read_named_field(call)); }

void hexists(Call& call) { call.reply.integer(read_named_field(call).has_value()); }

void hstrlen(Call& call) { call.reply.integer(read_named_field(call).value_or("").size()); }

void hmget(Call& call) {
  const HashView hash = call.db.read_hash(call.args.next());
  call.reply.array(call.args.size());
  for (const std::string_view field : call.args.rest()) call.reply.bulk_or_null(hash.find(field));
}

void hlen(Call& call) { call.reply.integer(call.db.read_hash(call.args.next()).size()); }

template <bool kFields, bool kValues>
uint64_t list_some_fields(Reply& reply, HashView hash, uint64_t cursor) {
  constexpr size_t kFieldsPerPause = 64;  // few, because values may be long
  return hash.scan(cursor, kFieldsPerPause, [&](std::string_view field, std::string_view text) {
    if (kFields) reply.bulk(field);
    if (kValues) reply.bulk(text);
  });
}

template <bool kFields, bool kValues>
Job list_remaining_fields(Call& call, HashView hash, uint64_t cursor) {
  while (cursor != 0) {
    co_await call.pause();
    cursor = list_some_fields<kFields, kValues>(call.reply, hash, cursor);
  }
}

template <bool kFields, bool kValues>
Job list_hash(Call& call) {
  const HashView hash = call.db.read_hash(call.args.next());
  const size_t size = hash.size();
  call.reply.check_room_for(size);
  (kFields && kValues) ? call.reply.map(size) : call.reply.array(size);
  const uint64_t cursor = list_some_fields<kFields, kValues>(call.reply, hash, 0);
  return cursor == 0 ? Job() : list_remaining_fields<kFields, kValues>(call, hash, cursor);
}

void hincrby(Call& call) {
  call.events = &events::kFieldIncrement;
  const auto key = call.args.next();
  const auto field = call.args.next();
  int64_t sum = call.args.integer();
  const int64_t current = to_integer(call.db.read_hash(key).find(field).value_or("0"),
                                     "ERR hash value is not an integer");
  if (__builtin_add_overflow(current, sum, &sum))
    throw CommandError("ERR increment or decrement would overflow");
  assign_fields(call, key, std::array{field, Decimal(sum).text()}, Hash::OldDeadline::kKept);
  call.reply.integer(sum);
}

void hincrbyfloat(Call& call) {
  call.events = &events::kFloatFieldIncrement;
  const auto key = call.args.next();
  const auto field = call.args.next();
  const auto increment = parse_float_counter(call.args.next());
  if (!increment) throw CommandError("ERR value is not a valid float");
  if (std::isinf(*increment)) throw CommandError("ERR value is NaN or Infinity");
  const HashView hash = call.db.read_hash(key);
  const auto current = parse_float_counter(hash.find(field).value_or("0"));
  if (!current) throw CommandError("ERR hash value is not a float");
  const long double sum = *current + *increment;
  if (!std::isfinite(sum)) throw CommandError("ERR increment would produce NaN or Infinity");
  const std::string text = format_float_counter(sum);
  const bool has_deadline = hash.fields().deadline_of(field).value_or(kForever) != kForever;
  assign_fields(call, key, std::array<std::string_view, 2>{field, text}, Hash::OldDeadline::kKept);
  // Another machine's long double may round otherwise.
  has_deadline ? call.log_as({"HSETEX", key, "KEEPTTL", "FIELDS", "1", field, text})
               : call.log_as({"HSET", key, field, text});
  call.reply.bulk(text);
}

}  // namespace

Rows hashes() {
  using namespace key_use;
  constexpr unsigned kOnFields = kFast | kBrief | kMemberAt2;
  constexpr unsigned kSetsFields = kWrite | kGrows | kOnFields;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"hset",
       -4,
       kSetsFields,
       kOneKey.which_it(kAlters),
       {hset, {Parts::Join::kSum, 1, 2}},
       "key (field value)...",
       "Sets fields, clears their deadlines, and counts those that are new."},
      {"hmset",
       -4,
       kSetsFields,
       kOneKey.which_it(kAlters),
       {hmset, {Parts::Join::kLast, 1, 2}},
       "key (field value)...",
       "The same as HSET, but it replies OK."},
      {"hsetnx", 4, kSetsFields, kOneKey.which_it(kAdds), hsetnx, "key field value",
       "Sets a field unless it exists."},
      {"hincrby", 4, kSetsFields, kOneKey, hincrby, "key field increment",
       "Adds an integer to a field's value."},
      {"hincrbyfloat", 4, kSetsFields, kOneKey, hincrbyfloat, "key field increment",
       "Adds a decimal number to a field's value."},
      {"hdel",
       -3,
       kWrite | kOnFields,
       kOneKey.which_it(kTrims),
       {hdel, kSumOverMembers},
       "key field...",
       "Removes fields, and counts those that were there."},
      {"hget", 3, kRead | kOnFields, kOneKey, hget, "key field", "Gives a field's value."},
      {"hmget",
       -3,
       kRead | kOnFields,
       kOneKey,
       {hmget, kAnswerForEachMember},
       "key field...",
       "Gives each field's value."},
      {"hexists", 3, kRead | kOnFields, kOneKey.which_it(kInspects), hexists, "key field",
       "Tells whether a hash has a field."},
      {"hstrlen", 3, kRead | kOnFields, kOneKey.which_it(kInspects), hstrlen, "key field",
       "Gives the length of a field's value."},
      {"hlen", 2, kRead | kFast | kBrief, kOneKey.which_it(kInspects), hlen, "key",
       "Counts a hash's fields."},
      {"hgetall", 2, kRead, kOneKey, list_hash<true, true>, "key",
       "Lists a hash's fields and values."},
      {"hkeys", 2, kRead, kOneKey, list_hash<true, false>, "key", "Lists a hash's fields."},
      {"hvals", 2, kRead, kOneKey, list_hash<false, true>, "key", "Lists a hash's values."},
      {"hrandfield", -2, kRead, kOneKey, draw_with_column<ValueType::kHash>,
       "key [count [WITHVALUES]]",
       "Returns fields drawn uniformly. A negative count allows repeats."},
      {"hscan", -3, kRead, kOneKey, scan_with_column<ValueType::kHash>,
       "key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
       "Walks through the fields and their values."},
  });
  return kRows;
}

}  // namespace venn::families
