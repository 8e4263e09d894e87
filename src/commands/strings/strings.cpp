#include "venn/commands/families.h"
#include "venn/commands/keys/expiry_option.h"
#include "venn/commands/strings/string_edits.h"
#include "venn/engine/execution/call.h"

namespace venn::families {
namespace {

void put_string(Call& call, std::string_view key, std::string_view text, Deadline deadline = {}) {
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
  explicit SetOptions(Arguments& args) {
    while (!args.empty()) {
      if (args.accept("nx")) {
        only_if_missing = true;
      } else if (args.accept("xx")) {
        only_if_present = true;
      } else if (args.accept("get")) {
        returns_old = true;
      } else if (args.accept("keepttl")) {
        keeps_deadline = true;
      } else if (!expiry.accept(args)) {
        throw CommandError(errors::kSyntax);
      }
    }
    if ((only_if_missing && only_if_present) || (keeps_deadline && expiry.form))
      throw CommandError(errors::kSyntax);
  }

  bool only_if_missing = false;
  bool only_if_present = false;
  bool returns_old = false;
  bool keeps_deadline = false;
  ExpiryOption expiry;
};

void set_string(Call& call) {
  const auto key = call.args.next();
  const auto text = call.args.next();
  const SetOptions options(call.args);
  const Deadline deadline = options.expiry.deadline(call);
  if (options.returns_old) call.reply.bulk_or_null(call.db.read_string(key));

  const Value* old = call.db.peek(key);
  const bool applies = old != nullptr ? !options.only_if_missing : !options.only_if_present;
  if (!options.returns_old) applies ? call.reply.ok() : call.reply.null();
  if (!applies) return;
  if (deadline) {
    put_expiring_string(call, key, text, *deadline);
  } else {
    put_string(call, key, text,
               options.keeps_deadline && old != nullptr ? call.db.deadline(*old) : Deadline());
  }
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
    value == nullptr || value->is_set() ? call.reply.null() : call.reply.bulk(value->payload());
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
      extend_string(value, end);
      copy_bytes(value->data() + offset, text);
    }
    call.reply.integer(value->payload().size());
    return !text.empty();
  });
}

void add_to_number(Call& call, int64_t amount) {
  call.db.edit_string(call.request[1], [&](Value::Ptr& value, bool exists) {
    int64_t sum = 0;
    if (__builtin_add_overflow(exists ? to_integer(value->payload()) : 0, amount, &sum)) {
      throw CommandError("ERR increment or decrement would overflow");
    }
    const Decimal digits(sum);
    Value::resize(value, digits.text().size());
    std::ranges::copy(digits.text(), value->data());
    call.reply.integer(sum);
    return true;
  });
}

void incr(Call& call) { add_to_number(call, 1); }
void decr(Call& call) { add_to_number(call, -1); }
void incrby(Call& call) { add_to_number(call, to_integer(call.request[2])); }

void decrby(Call& call) {
  const int64_t amount = to_integer(call.request[2]);
  if (amount == INT64_MIN) throw CommandError("ERR decrement would overflow");
  add_to_number(call, -amount);
}

}  // namespace

Rows strings() {
  constexpr unsigned kQuickWrite = kWrite | kGrows | kFast;
  constexpr KeyPositions kPairs{1, -1, 2};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"set", -3, kWrite | kGrows, kOneKey, set_string,
       "key value [NX | XX] [GET] [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT "
       "unix-milliseconds | KEEPTTL]",
       "Stores a string."},
      {"setnx", 3, kQuickWrite, kOneKey, setnx, "key value",
       "Stores a string if the key is missing."},
      {"setex", 4, kWrite | kGrows, kOneKey, setex<kInSeconds>, "key seconds value",
       "Stores a string that expires."},
      {"psetex", 4, kWrite | kGrows, kOneKey, setex<kInMilliseconds>, "key milliseconds value",
       "Stores a string that expires."},
      {"get", 2, kRead | kFast, kOneKey, get_string, "key", "Returns a string."},
      {"getdel", 2, kWrite | kFast, kOneKey, getdel, "key", "Returns a string and deletes it."},
      {"getset", 3, kQuickWrite, kOneKey, getset, "key value", "Returns a string and replaces it."},
      {"getex", -2, kWrite | kFast, kOneKey, getex,
       "key [EX seconds | PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | PERSIST]",
       "Returns a string and changes when it expires."},
      {"mget", -2, kRead | kFast, kEveryKey, mget, "key...", "Returns several strings."},
      {"mset", -3, kWrite | kGrows, kPairs, mset, "(key value)...", "Stores several strings."},
      {"msetnx", -3, kWrite | kGrows, kPairs, msetnx, "(key value)...",
       "Stores several strings if all their keys are missing."},
      {"append", 3, kQuickWrite, kOneKey, append, "key value", "Adds to the end of a string."},
      {"strlen", 2, kRead | kFast, kOneKey, string_length, "key", "Counts a string's bytes."},
      {"getrange", 4, kRead, kOneKey, getrange, "key start end", "Returns part of a string."},
      {"setrange", 4, kWrite | kGrows, kOneKey, setrange, "key offset value",
       "Overwrites part of a string."},
      {"incr", 2, kQuickWrite, kOneKey, incr, "key", "Adds one to an integer."},
      {"decr", 2, kQuickWrite, kOneKey, decr, "key", "Takes one from an integer."},
      {"incrby", 3, kQuickWrite, kOneKey, incrby, "key increment", "Adds to an integer."},
      {"decrby", 3, kQuickWrite, kOneKey, decrby, "key decrement", "Takes from an integer."},
  });
  return kRows;
}

}  // namespace venn::families
