#include <array>

#include "venn/commands/families.h"
#include "venn/commands/hashes/assigning.h"
#include "venn/commands/sets/deadline_arguments.h"
#include "venn/commands/sets/deadlines.h"

namespace venn::families {
namespace {

void log_assigned_fields(Call& call, std::string_view key, const TimedWriteArguments& options) {
  if (!call.is_logged()) return;
  const Decimal count(std::ssize(options.members) / 2);
  std::vector<std::string_view> words = {"HSET", key};
  // Redis 7.0 lacks HSETEX.
  if (options.has_timeless_option && call.db.stored().find(key)->has_member_deadlines())
    words = {"HSETEX", key, "KEEPTTL", "FIELDS", count.text()};
  words.insert(words.end(), options.members.begin(), options.members.end());
  call.log_as(words);
}

// Gives fields that are present a deadline, which may have passed.
void expire_fields(Call& call, std::string_view key, Texts fields, int64_t deadline) {
  if (fields.empty()) return;
  is_already_due(call, deadline) ? remove_as_due(call, ValueType::kHash, key, fields)
                                 : change_deadlines(call, ValueType::kHash, key, fields, deadline);
}

void hsetex(Call& call) {
  const auto key = call.args.next();
  const TimedWriteArguments options(call, TimedWriteArguments::Form::kHsetex);
  std::vector<std::string_view> spare;
  const Texts fields = fields_of(options.members, spare);
  const bool is_allowed = options.allows(call.db, key, ValueType::kHash, fields);
  call.reply.integer(is_allowed);
  if (!is_allowed) return;
  const bool has_deadline = options.deadline != kForever;
  assign_fields(call, key, options.members,
                has_deadline || options.has_timeless_option ? Hash::OldDeadline::kKept
                                                            : Hash::OldDeadline::kCleared);
  log_assigned_fields(call, key, options);
  if (has_deadline) expire_fields(call, key, fields, options.deadline);
}

// Replies with the values, and chooses the fields that are present. One that is going is not there
// for its second mention.
void reply_with_values(Call& call, HashView hash, Texts fields, bool removes,
                       ChosenMembers& chosen) {
  call.reply.array(fields.size());
  for (const std::string_view field : fields) {
    const auto text = removes && chosen.contains(field) ? std::nullopt : hash.find(field);
    call.reply.bulk_or_null(text);
    if (text) chosen.add(field);
  }
}

void hgetex(Call& call) {
  const auto key = call.args.next();
  const HashView hash = call.db.read_hash(key);
  const TimedWriteArguments options(call, TimedWriteArguments::Form::kHgetex);
  ChosenMembers present(call, options.members.size());
  reply_with_values(call, hash, options.members, is_already_due(call, options.deadline), present);
  std::vector<std::string_view> changing;
  for (const std::string_view field : present.all()) {
    if (options.has_timeless_option ? hash.fields().deadline_of(field) != kForever
                                    : options.deadline != kForever)
      changing.push_back(field);
  }
  expire_fields(call, key, changing, options.deadline);
}

void hgetdel(Call& call) {
  const auto key = call.args.next();
  const HashView hash = call.db.read_hash(key);
  const Texts fields = take_members(call.args, ValueType::kHash);
  ChosenMembers present(call, fields.size());
  reply_with_values(call, hash, fields, true, present);
  if (!present.all().empty()) remove_as_due(call, ValueType::kHash, key, present.all());
}

}  // namespace

Rows field_expiry() {
  constexpr ValueType kHash = ValueType::kHash;
  constexpr unsigned kClears = kWrite | kFast | kBrief;
  // A first deadline makes room for one beside every field of a small hash.
  constexpr unsigned kSets = kClears | kGrows;
  constexpr unsigned kShows = kRead | kFast | kBrief;
  constexpr std::string_view kFields = "key FIELDS numfields field...";
  constexpr KeyPositions kAltered = kOneKey.which_it(key_use::kAlters);
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"hsetex", -6, kSets, kAltered, hsetex,
       "key [FNX | FXX] [EX seconds | PX milliseconds | EXAT unix-seconds | "
       "PXAT unix-milliseconds | KEEPTTL] FIELDS numfields (field value)...",
       "Sets fields, and sets or clears their deadlines."},
      {"hgetex", -5, kSets, kOneKey, hgetex,
       "key [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | PERSIST] "
       "FIELDS numfields field...",
       "Gives fields' values, and sets or clears their deadlines."},
      {"hgetdel", -5, kClears, kOneKey.which_it(key_use::kTakes), hgetdel, kFields,
       "Removes fields, and gives their values."},
      {"hexpire", -6, kSets, kAltered, expire_members<kHash, kInSeconds>,
       "key seconds [NX | XX | GT | LT] FIELDS numfields field...", "Sets fields' time to live."},
      {"hpexpire", -6, kSets, kAltered, expire_members<kHash, kInMilliseconds>,
       "key milliseconds [NX | XX | GT | LT] FIELDS numfields field...",
       "Sets fields' time to live."},
      {"hexpireat", -6, kSets, kAltered, expire_members<kHash, kAtSeconds>,
       "key unix-seconds [NX | XX | GT | LT] FIELDS numfields field...",
       "Sets when fields expire."},
      {"hpexpireat", -6, kSets, kAltered, expire_members<kHash, kAtMilliseconds>,
       "key unix-milliseconds [NX | XX | GT | LT] FIELDS numfields field...",
       "Sets when fields expire."},
      {"httl", -5, kShows, kOneKey, show_member_deadlines<kHash, kInSeconds>, kFields,
       "Gives fields' time to live in seconds."},
      {"hpttl", -5, kShows, kOneKey, show_member_deadlines<kHash, kInMilliseconds>, kFields,
       "Gives fields' time to live in milliseconds."},
      {"hexpiretime", -5, kShows, kOneKey, show_member_deadlines<kHash, kAtSeconds>, kFields,
       "Gives when fields expire, in Unix seconds."},
      {"hpexpiretime", -5, kShows, kOneKey, show_member_deadlines<kHash, kAtMilliseconds>, kFields,
       "Gives when fields expire, in Unix milliseconds."},
      {"hpersist", -5, kClears, kAltered, persist_members<kHash>, kFields,
       "Stops fields from expiring."},
  });
  return kRows;
}

}  // namespace venn::families
