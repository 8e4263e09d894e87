#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/commands/keys/expiry_option.h"
#include "venn/core/floats.h"

namespace venn::families {
namespace {

constexpr std::string_view kNotFloat = "ERR value is not a valid float";

void overwrite(Value::Ptr& value, std::string_view text) {
  Value::resize(value, text.size());
  std::ranges::copy(text, value->data());
}

void add_to_number(Call& call, int64_t amount) {
  call.events = &events::kIncrement;
  call.db.edit_string(call.request[1], [&](Value::Ptr& value, bool exists) {
    int64_t sum = 0;
    if (__builtin_add_overflow(exists ? to_integer(value->payload()) : 0, amount, &sum)) {
      throw CommandError("ERR increment or decrement would overflow");
    }
    overwrite(value, Decimal(sum).text());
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

long double to_float(std::string_view text, std::string_view error = kNotFloat) {
  const auto number = parse_float_counter(text);
  if (!number) throw CommandError(error);
  return *number;
}

// The result is logged, not the sum: another machine may round it otherwise.
void store_counter(Call& call, std::string_view key, std::string_view text) {
  call.log_as({"SET", key, text, "KEEPTTL"});
  call.db.edit_string(key, [&](Value::Ptr& value, bool) {
    overwrite(value, text);
    return true;
  });
}

void incrbyfloat(Call& call) {
  const auto key = call.args.next();
  call.events = &events::kFloatIncrement;
  const long double current = to_float(call.db.read_string(key).value_or("0"));
  const long double sum = current + to_float(call.args.next());
  if (!std::isfinite(sum)) throw CommandError("ERR increment would produce NaN or Infinity");
  const std::string text = format_float_counter(sum);
  store_counter(call, key, text);
  call.reply.bulk(text);
}

// The two kinds of number that INCREX counts in. `Wide` holds any sum or difference of two.
struct IntegerCounter {
  using Number = int64_t;
  __extension__ using Wide = __int128;
  static constexpr const EventNames* kEvents = &events::kIncrement;
  static constexpr std::string_view kOverflow = "ERR applied increment would overflow";

  static Number parse(std::string_view text, std::string_view what) {
    if (const auto number = parse_integer(text)) return *number;
    throw CommandError(fmt::format("ERR {} is not an integer or out of range", what));
  }
  static void check_finite(Number /*number*/, std::string_view /*what*/) {}
  static std::string format(Number number) { return std::string(Decimal(number).text()); }
  static void write(Reply& reply, Number number) { reply.integer(number); }
};

struct FloatCounter {
  using Number = long double;
  using Wide = long double;
  static constexpr const EventNames* kEvents = &events::kFloatIncrement;
  static constexpr std::string_view kOverflow = "ERR applied increment would be Infinity";

  static Number parse(std::string_view text, std::string_view what) {
    if (const auto number = parse_float_counter(text)) return *number;
    throw CommandError(fmt::format("ERR {} is not a valid float", what));
  }
  static void check_finite(Number number, std::string_view what) {
    if (std::isinf(number)) throw CommandError(fmt::format("ERR {} cannot be Infinity", what));
  }
  static std::string format(Number number) { return format_float_counter(number); }
  static void write(Reply& reply, Number number) { reply.real(format(number)); }
};

struct IncrementOptions {
  explicit IncrementOptions(Arguments& args) {
    while (!args.empty()) {
      if (!accept_number(args) && !accept_flag(args) && (expiry.form || !expiry.accept(args)))
        throw CommandError(errors::kSyntax);
    }
    if (persists && (expiry.form || keeps_any_deadline)) throw CommandError(errors::kSyntax);
  }

  // No option may be given twice.
  bool accept_number(Arguments& args) {
    if (!amount && args.accept("byfloat")) {
      is_float = true;
      take_amount<FloatCounter>(args);
    } else if (!amount && args.accept("byint")) {
      take_amount<IntegerCounter>(args);
    } else if (!lower && args.accept("lbound")) {
      lower = args.next();
    } else if (!upper && args.accept("ubound")) {
      upper = args.next();
    } else {
      return false;
    }
    return true;
  }

  // As in Redis, a bad amount is reported before any fault in what follows it.
  template <typename Counter>
  void take_amount(Arguments& args) {
    const auto text = args.next();
    Counter::check_finite(Counter::parse(text, "Increment"), "BYFLOAT increment");
    amount = text;
  }

  bool accept_flag(Arguments& args) {
    const auto accept = [&](bool& flag, std::string_view word) {
      if (flag || !args.accept(word)) return false;
      flag = true;
      return true;
    };
    return accept(saturates, "saturate") || accept(persists, "persist") ||
           accept(keeps_any_deadline, "enx");
  }

  bool is_float = false;
  std::optional<std::string_view> amount;
  std::optional<std::string_view> lower;
  std::optional<std::string_view> upper;
  bool saturates = false;
  bool persists = false;
  bool keeps_any_deadline = false;
  ExpiryOption expiry;
};

void store_incremented(Call& call, std::string_view key, std::string_view text,
                       const IncrementOptions& options, Deadline deadline) {
  const Value* old = call.db.peek(key);
  if (options.keeps_any_deadline && old != nullptr && old->expires()) deadline.reset();
  if (deadline && call.has_passed(*deadline)) {
    if (call.db.erase(key)) call.log_as({"DEL", key});
    return;
  }
  const bool loses_deadline = options.persists && old != nullptr && old->expires();
  store_counter(call, key, text);
  if (deadline) expire_at(call, key, *deadline);
  if (!loses_deadline) return;
  call.log_as({"PERSIST", key});
  call.db.set_deadline(key, {});
}

template <typename Counter>
void increment_within_bounds(Call& call, std::string_view key, const IncrementOptions& options) {
  using Number = typename Counter::Number;
  using Wide = typename Counter::Wide;
  using Limits = std::numeric_limits<Number>;
  const Number amount = Counter::parse(options.amount.value_or("1"), "Increment");
  const Number lower = options.lower ? Counter::parse(*options.lower, "LBOUND") : Limits::lowest();
  const Number upper = options.upper ? Counter::parse(*options.upper, "UBOUND") : Limits::max();
  if (lower > upper) throw CommandError("ERR LBOUND can't be greater than UBOUND");
  if (options.keeps_any_deadline && !options.expiry.form)
    throw CommandError("ERR ENX flag requires an expiration");
  const Deadline deadline = options.expiry.deadline(call);

  const Number current = Counter::parse(call.db.read_string(key).value_or("0"), "value");
  Counter::check_finite(current, "value");
  const Wide sum = Wide{current} + amount;
  const Wide bounded = std::clamp<Wide>(sum, lower, upper);
  const bool applies = bounded == sum || options.saturates;
  const auto result = applies ? static_cast<Number>(bounded) : current;
  const Wide applied = Wide{result} - current;
  if (applied < Limits::lowest() || applied > Limits::max()) throw CommandError(Counter::kOverflow);

  call.events = Counter::kEvents;
  if (applies) store_incremented(call, key, Counter::format(result), options, deadline);
  call.reply.array(2);
  Counter::write(call.reply, result);
  Counter::write(call.reply, static_cast<Number>(applied));
}

void increx(Call& call) {
  const auto key = call.args.next();
  const IncrementOptions options(call.args);
  options.is_float ? increment_within_bounds<FloatCounter>(call, key, options)
                   : increment_within_bounds<IntegerCounter>(call, key, options);
}

}  // namespace

Rows counters() {
  constexpr unsigned kCounts = kWrite | kGrows | kFast;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"incr", 2, kCounts, kOneKey, incr, "key", "Adds one to an integer."},
      {"decr", 2, kCounts, kOneKey, decr, "key", "Takes one from an integer."},
      {"incrby", 3, kCounts, kOneKey, incrby, "key increment", "Adds to an integer."},
      {"decrby", 3, kCounts, kOneKey, decrby, "key decrement", "Takes from an integer."},
      {"incrbyfloat", 3, kCounts, kOneKey, incrbyfloat, "key increment",
       "Adds to a floating-point number."},
      {"increx", -2, kCounts, kOneKey, increx,
       "key [BYINT integer | BYFLOAT float] [LBOUND least] [UBOUND most] [SATURATE] [EX seconds | "
       "PX milliseconds | EXAT unix-seconds | PXAT unix-milliseconds | PERSIST] [ENX]",
       "Adds to a number within bounds, and changes when it expires."},
  });
  return kRows;
}

}  // namespace venn::families
