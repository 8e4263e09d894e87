#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "venn/engine/execution/call.h"

namespace venn {

// The four ways in which a command gives a time.
struct TimeForm {
  int64_t milliseconds;  // in one unit
  bool is_absolute;

  bool operator==(const TimeForm&) const = default;
};

inline constexpr TimeForm kInSeconds{1000, false};
inline constexpr TimeForm kInMilliseconds{1, false};
inline constexpr TimeForm kAtSeconds{1000, true};
inline constexpr TimeForm kAtMilliseconds{1, true};

// In Unix milliseconds. Throws if that overflows.
inline int64_t to_deadline(const Call& call, int64_t time, TimeForm form) {
  int64_t deadline = 0;
  if (__builtin_mul_overflow(time, form.milliseconds, &deadline) ||
      __builtin_add_overflow(deadline, form.is_absolute ? 0 : call.now(), &deadline)) {
    throw CommandError(errors::invalid_expiry(call.command.name));
  }
  return deadline;
}

// An option such as "EX 60". As in Redis, its number is checked after all of the syntax.
struct ExpiryOption {
  // Consumes the option if it comes next. It may be repeated, but only in the same form.
  bool accept(Arguments& args) {
    const auto take = [&](std::string_view word, TimeForm its_form) {
      if (!args.accept(word)) return false;
      if (form && form != its_form) throw CommandError(errors::kSyntax);
      form = its_form;
      time = args.next();
      return true;
    };
    return take("ex", kInSeconds) || take("px", kInMilliseconds) || take("exat", kAtSeconds) ||
           take("pxat", kAtMilliseconds);
  }

  Deadline deadline(const Call& call) const {
    if (!form) return {};
    const int64_t number = to_integer(time);
    if (number <= 0) throw CommandError(errors::invalid_expiry(call.command.name));
    return to_deadline(call, number, *form);
  }

  std::optional<TimeForm> form;
  std::string_view time;
};

// Gives an existing key a deadline, or deletes it if that has passed, and logs which.
inline void expire_at(Call& call, std::string_view key, int64_t deadline) {
  if (call.has_passed(deadline)) {
    call.log_as({"DEL", key});
    call.db.erase(key);
  } else {
    call.log_as({"PEXPIREAT", key, Decimal(deadline).text()});
    call.db.set_deadline(key, deadline);
  }
}

}  // namespace venn
