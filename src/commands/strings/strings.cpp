#include "venn/commands/families.h"
#include "venn/commands/keys/expiry_option.h"
#include "venn/commands/strings/comparison.h"
#include "venn/commands/strings/string_edits.h"
#include "venn/engine/execution/call.h"

namespace venn::families {
namespace {

void put_string(Call& call, std::string_view key, std::string_view text, Deadline deadline = {}) {
  call.events = &events::kSet;
  call.db.put(Value::make(key, Encoding::kString, text), deadline);
}

void put_expiring_string(Call& call, std::string_view key, std::string_view text,
                         int64_t deadline) {
  if (call.has_passed(deadline)) {
    if (call.db.erase(key)) call.log_as({"DEL", key});
    return;
  }
  call.log_as({"SET", key, text, "PXAT", Decimal(deadline).text()});
  put_string(call, key, text, deadline);
}

struct SetOptions {
  SetOptions(Arguments& args, bool is_for_one_key) {
    while (!args.empty()) {
      if (args.accept("nx")) {
        only_if_missing = true;
      } else if (args.accept("xx")) {
        only_if_present = true;
      } else if (is_for_one_key && args.accept("get")) {
        returns_old = true;
      } else if (args.accept("keepttl")) {
        keeps_deadline = true;
      } else if (!expiry.accept(args) && !(is_for_one_key && accept_comparison(args))) {
        throw CommandError(errors::kSyntax);
      }
    }
    if ((only_if_missing && only_if_present) || (keeps_deadline && expiry.form))
      throw CommandError(errors::kSyntax);
  }

  // As in Redis, it may be repeated in the same form, and may precede NX or XX but not follow.
  bool accept_comparison(Arguments& args) {
    const auto next = Comparison::accept(args);
    if (!next) return false;
    if (only_if_missing || only_if_present || (comparison && !comparison->is_like(*next)))
      throw CommandError(errors::kSyntax);
    comparison = next;
    return true;
  }

  bool allow(DatabaseHandle database, std::string_view key) const {
    const bool exists = database.peek(key) != nullptr;
    if (exists ? only_if_missing : only_if_present) return false;
    return !comparison || comparison->holds_for(exists ? database.read_string(key) : std::nullopt);
  }

  bool only_if_missing = false;
  bool only_if_present = false;
  bool returns_old = false;
  bool keeps_deadline = false;
  std::optional<Comparison> comparison;
  ExpiryOption expiry;
};

// Logs a plain SET, which every replica knows.
void store_string(Call& call, std::string_view key, std::string_view text,
                  const SetOptions& options, Deadline deadline) {
  if (deadline) {
    put_expiring_string(call, key, text, *deadline);
    return;
  }
  if (!options.keeps_deadline) {
    call.log_as({"SET", key, text});
    put_string(call, key, text);
    return;
  }
  call.log_as({"SET", key, text, "KEEPTTL"});
  const Value* old = call.db.peek(key);
  put_string(call, key, text, old != nullptr ? call.db.deadline(*old) : Deadline());
  call.events = &events::kSetKeepingDeadline;
}

void set_string(Call& call) {
  const auto key = call.args.next();
  const auto text = call.args.next();
  const SetOptions options(call.args, true);
  const Deadline deadline = options.expiry.deadline(call);
  if (options.returns_old) call.reply.bulk_or_null(call.db.read_string(key));
  const bool applies = options.allow(call.db, key);
  if (!options.returns_old) applies ? call.reply.ok() : call.reply.null();
  if (applies) store_string(call, key, text, options, deadline);
}

void msetex(Call& call) {
  const auto count =
      static_cast<size_t>(call.args.integer_in(1, INT32_MAX, "ERR invalid numkeys value"));
  if (2 * count > call.args.size()) throw CommandError("ERR wrong number of key-value pairs");
  const Texts pairs = call.args.take(2 * count);
  const SetOptions options(call.args, false);
  const Deadline deadline = options.expiry.deadline(call);
  bool applies = true;
  for (size_t i = 0; i < pairs.size() && applies; i += 2)
    applies = options.allow(call.db, pairs[i]);
  for (size_t i = 0; i < pairs.size() && applies; i += 2)
    store_string(call, pairs[i], pairs[i + 1], options, deadline);
  call.reply.integer(applies);
}

void setnx(Call& call) {
  const auto key = call.args.next();
  const bool is_missing = call.db.peek(key) == nullptr;
  if (is_missing) put_string(call, key, call.args.next());
  call.reply.integer(is_missing);
}

template <TimeForm kForm>
void setex(Call& call) {
  const auto key = call.args.next();
  const int64_t time = call.args.integer();
  if (time <= 0) throw CommandError(errors::invalid_expiry(call.command.name));
  put_expiring_string(call, key, call.args.next(), to_deadline(call, time, kForm));
  call.reply.ok();
}

void get_string(Call& call) { call.reply.bulk_or_null(call.db.read_string(call.args.next())); }

void getdel(Call& call) {
  const auto key = call.args.next();
  call.reply.bulk_or_null(call.db.read_string(key));
  call.db.erase(key);
}

void getset(Call& call) {
  const auto key = call.args.next();
  call.reply.bulk_or_null(call.db.read_string(key));
  put_string(call, key, call.args.next());
}

void getex(Call& call) {
  const auto key = call.args.next();
  ExpiryOption expiry;
  bool persists = false;
  while (!call.args.empty()) {
    if (expiry.accept(call.args)) continue;
    call.args.expect("persist");
    persists = true;
  }
  if (persists && expiry.form) throw CommandError(errors::kSyntax);
  const auto text = call.db.read_string(key);
  call.reply.bulk_or_null(text);
  if (!text) return;
  if (const Deadline deadline = expiry.deadline(call)) expire_at(call, key, *deadline);
  if (persists) call.db.set_deadline(key, {});
}

void mget(Call& call) {
  call.reply.array(call.args.size());
  for (const std::string_view key : call.args.rest()) {
    const Value* value = call.db.read(key);
    value == nullptr || !value->is_string() ? call.reply.null() : call.reply.bulk(value->payload());
  }
}

Texts take_pairs(Call& call) {
  if (call.args.size() % 2 != 0) throw CommandError(errors::wrong_arity(call.command.name));
  return call.args.rest();
}

void put_pairs(Call& call, Texts pairs) {
  for (size_t i = 0; i < pairs.size(); i += 2) put_string(call, pairs[i], pairs[i + 1]);
}

void mset(Call& call) {
  put_pairs(call, take_pairs(call));
  call.reply.ok();
}

void msetnx(Call& call) {
  const Texts pairs = take_pairs(call);
  bool all_missing = true;
  for (size_t i = 0; i < pairs.size() && all_missing; i += 2)
    all_missing = call.db.peek(pairs[i]) == nullptr;
  if (all_missing) put_pairs(call, pairs);
  call.reply.integer(all_missing);
}

void append(Call& call) {
  const auto key = call.args.next();
  const auto text = call.args.next();
  call.db.edit_string(key, [&](Value::Ptr& value, bool) {
    const size_t size = value->payload().size();
    check_string_size(call, size + text.size());
    copy_bytes(Value::splice(value, size, 0, text.size()), text);
    call.reply.integer(size + text.size());
    return true;
  });
}

void string_length(Call& call) {
  call.reply.integer(call.db.read_string(call.args.next()).value_or("").size());
}

void getrange(Call& call) {
  const auto key = call.args.next();
  const int64_t first = call.args.integer();
  const int64_t last = call.args.integer();
  const std::string_view text = call.db.read_string(key).value_or("");
  const auto range = IndexRange::within(std::ssize(text), first, last);
  const bool is_empty = range.empty() || (first < 0 && first > last);
  call.reply.bulk(
      is_empty ? "" : std::string_view(text.begin() + range.first, text.begin() + range.last + 1));
}

void setrange(Call& call) {
  const auto key = call.args.next();
  const int64_t offset = call.args.integer();
  const auto text = call.args.next();
  if (offset < 0) throw CommandError("ERR offset is out of range");
  call.db.edit_string(key, [&](Value::Ptr& value, bool) {
    if (!text.empty()) {
      const size_t end = static_cast<size_t>(offset) + text.size();
      check_string_size(call, end);
      extend_string(call, value, end);
      copy_bytes(value->data() + offset, text);
    }
    call.reply.integer(value->payload().size());
    return !text.empty();
  });
}

// It does not parse, so an option's value can only make it claim more.
unsigned key_use_of_set(Texts request) {
  unsigned use = key_use::kReplaces;
  for (const std::string_view option : request.subspan(3)) {
    if (is_word(option, "get")) return key_use::kEdits;
    if (is_word(option.substr(0, 2), "if")) use = key_use::kAlters;
  }
  return use;
}

}  // namespace

Rows strings() {
  using namespace key_use;
  constexpr unsigned kQuickWrite = kWrite | kGrows | kFast;
  constexpr KeyPositions kPairs{1, -1, 2};
  constexpr KeyPositions kCountedPairs{.count_at = 1, .counted_step = 2};
  constexpr KeyPositions kSetKey{.first = 1, .last = 1, .step = 1, .find_use = key_use_of_set};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"set", -3, kWrite | kGrows | kAlsoReads, kSetKey, set_string,
       "key value [NX | XX | IFEQ value | IFNE value | IFDEQ digest | IFDNE digest] [GET] [EX "
       "seconds | PX milliseconds | EXAT unix-seconds | PXAT "
       "unix-milliseconds | KEEPTTL]",
       "Stores a string."},
      {"setnx", 3, kQuickWrite, kOneKey.which_it(kCreates), setnx, "key value",
       "Stores a string if the key is missing."},
      {"setex", 4, kWrite | kGrows, kOneKey.which_it(kReplaces), setex<kInSeconds>,
       "key seconds value", "Stores a string that expires."},
      {"psetex", 4, kWrite | kGrows, kOneKey.which_it(kReplaces), setex<kInMilliseconds>,
       "key milliseconds value", "Stores a string that expires."},
      {"get", 2, kRead | kFast, kOneKey, get_string, "key", "Returns a string."},
      {"getdel", 2, kWrite | kFast | kAlsoReads, kOneKey.which_it(kTakes), getdel, "key",
       "Returns a string and deletes it."},
      {"getset", 3, kQuickWrite | kAlsoReads, kOneKey, getset, "key value",
       "Returns a string and replaces it."},
      {"getex", -2, kWrite | kFast | kAlsoReads, kOneKey, getex,
       "key [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | PERSIST]",
       "Returns a string and changes when it expires."},
      {"mget",
       -2,
       kRead | kFast,
       kEveryKey,
       {mget, {Parts::Join::kArrays}},
       "key...",
       "Returns several strings."},
      {"mset",
       -3,
       kWrite | kGrows,
       kPairs.which_it(kReplaces),
       {mset, {Parts::Join::kLast, 0, 2}},
       "(key value)...",
       "Stores several strings."},
      {"msetnx", -3, kWrite | kGrows, kPairs.which_it(kCreates), msetnx, "(key value)...",
       "Stores several strings if all their keys are missing."},
      {"msetex", -4, kWrite | kGrows, kCountedPairs.which_it(kReplaces), msetex,
       "numkeys (key value)... [NX | XX] [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT "
       "unix-milliseconds | KEEPTTL]",
       "Stores several strings that expire together."},
      {"append", 3, kQuickWrite, kOneKey.which_it(kAdds), append, "key value",
       "Adds to the end of a string."},
      {"strlen", 2, kRead | kFast, kOneKey.which_it(kInspects), string_length, "key",
       "Counts a string's bytes."},
      {"getrange", 4, kRead, kOneKey, getrange, "key start end", "Returns part of a string."},
      {"substr", 4, kRead, kOneKey, getrange, "key start end", "The same as GETRANGE."},
      {"setrange", 4, kWrite | kGrows, kOneKey.which_it(kAlters), setrange, "key offset value",
       "Overwrites part of a string."},
  });
  return kRows;
}

}  // namespace venn::families
