#include "venn/commands/sets/deadline_arguments.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>

namespace venn {
namespace {

// What commands and errors call the things that have deadlines.
struct DeadlineTerms {
  explicit DeadlineTerms(ValueType type)
      : one(type == ValueType::kHash ? "field" : "member"),
        many(type == ValueType::kHash ? "fields" : "members") {}

  // In the text, {0} to {3} are "member", "members", "Members" and "MEMBERS".
  [[noreturn]] void refuse(std::string_view text) const {
    const std::string capitals = uppercase(many);
    throw CommandError(fmt::format(fmt::runtime(text), one, many,
                                   capitals[0] + std::string(many.substr(1)), capitals));
  }

  std::string_view one;
  std::string_view many;
};

constexpr std::string_view kMembersTwice = "ERR {3} keyword specified multiple times";
constexpr std::string_view kMembersMissing = "ERR missing {3} argument";

int64_t take_member_deadline(Call& call, TimeForm form) {
  const int64_t time = call.args.integer();
  if (time < 0) throw CommandError("ERR invalid expire time, must be >= 0");
  const int64_t deadline = to_deadline(call, time, form);
  // Valkey allows later ones, and may be the primary.
  if (deadline > kLastDeadline && !call.caller.applies_effects())
    throw CommandError(errors::invalid_expiry(call.command.name));
  return std::clamp<int64_t>(deadline, 1, kLastDeadline);
}

size_t take_member_count(Arguments& args, const DeadlineTerms& terms, std::string_view error) {
  const int64_t count = parse_integer(args.next()).value_or(0);
  if (count < 1) terms.refuse(error);
  return static_cast<size_t>(count);
}

// Each has `width` words.
Texts take_counted_members(Arguments& args, size_t count, size_t width = 1) {
  if (count > args.size() / width) throw CommandError("ERR wrong number of arguments");
  return args.take(count * width);
}

[[noreturn]] void refuse_next_argument(Arguments& args) {
  throw CommandError("ERR unknown argument: " + std::string(args.next()));
}

// Dragonfly's form is SADDEX key [KEEPTTL] seconds member...
void refuse_bare_seconds(Arguments args) {
  args.accept("keepttl");
  if (args.empty() || !parse_integer(args.next())) return;
  throw CommandError(
      "ERR the time needs its unit, and the members their number: "
      "SADDEX key EX seconds MEMBERS nummembers member...");
}

std::optional<TimeForm> accept_time_form(Arguments& args) {
  if (args.accept("ex")) return kInSeconds;
  if (args.accept("px")) return kInMilliseconds;
  if (args.accept("exat")) return kAtSeconds;
  if (args.accept("pxat")) return kAtMilliseconds;
  return {};
}

std::optional<bool> accept_presence(Arguments& args, bool is_set) {
  if (args.accept(is_set ? "mnx" : "fnx")) return false;
  if (args.accept(is_set ? "mxx" : "fxx")) return true;
  return {};
}

// The last option that there is, so anything else is unknown.
void take_presence(Arguments& args, TimedWriteArguments::Form form, std::optional<bool>& presence) {
  using enum TimedWriteArguments::Form;
  const auto given = form == kHgetex ? std::nullopt : accept_presence(args, form == kSaddex);
  if (!given) refuse_next_argument(args);
  if (presence) {
    throw CommandError(fmt::format("ERR Only one of {0}XX or {0}NX arguments can be specified",
                                   form == kSaddex ? 'M' : 'F'));
  }
  presence = given;
}

void check_first_time(const TimedWriteArguments& so_far, std::string_view timeless_option) {
  if (so_far.deadline == kForever && !so_far.has_timeless_option) return;
  throw CommandError("ERR Only one of EX, PX, EXAT, PXAT or " + uppercase(timeless_option) +
                     " arguments can be specified");
}

Texts take_timed_members(Arguments& args, const DeadlineTerms& terms, size_t width) {
  if (args.size() < 2) throw CommandError("ERR wrong number of arguments");
  return take_counted_members(args, take_member_count(args, terms, "ERR invalid number of {1}"),
                              width);
}

std::optional<SexpireArguments::Condition> accept_deadline_condition(Arguments& args) {
  using enum SexpireArguments::Condition;
  if (args.accept("nx")) return kIfNone;
  if (args.accept("xx")) return kIfAny;
  if (args.accept("gt")) return kIfLater;
  if (args.accept("lt")) return kIfSooner;
  return {};
}

}  // namespace

Texts take_members(Arguments& args, ValueType type) {
  const DeadlineTerms terms(type);
  if (!args.accept(terms.many))
    terms.refuse("ERR Mandatory argument {3} is missing or not at the right position");
  if (take_member_count(args, terms, "ERR Number of {1} must be a positive integer") != args.size())
    terms.refuse("ERR The `num{1}` parameter must match the number of arguments");
  return args.rest();
}

TimedWriteArguments::TimedWriteArguments(Call& call, Form form) {
  Arguments& args = call.args;
  const bool is_set = form == Form::kSaddex;
  const DeadlineTerms terms(is_set ? ValueType::kSet : ValueType::kHash);
  const std::string_view timeless_option = form == Form::kHgetex ? "persist" : "keepttl";
  if (is_set) refuse_bare_seconds(args);
  if (args.size() < 3) throw CommandError(errors::wrong_arity(call.command.name));
  while (!args.empty()) {
    if (const auto time_form = accept_time_form(args)) {
      check_first_time(*this, timeless_option);
      if (args.empty()) throw CommandError("ERR missing expire time");
      deadline = take_member_deadline(call, *time_form);
    } else if (args.accept(terms.many)) {
      if (!members.empty()) terms.refuse(kMembersTwice);
      members = take_timed_members(args, terms, form == Form::kHsetex ? 2 : 1);
    } else if (args.accept(timeless_option)) {
      check_first_time(*this, timeless_option);
      has_timeless_option = true;
    } else {
      take_presence(args, form, needs_present);
    }
  }
  if (members.empty()) terms.refuse(kMembersMissing);
}

bool TimedWriteArguments::allows(DatabaseHandle& db, std::string_view key, ValueType type,
                                 Texts names) const {
  if (!needs_present) return true;
  bool is_allowed = true;
  SetView(db.read(key, type)).contains_each(names, [&, wanted = *needs_present](bool is_present) {
    is_allowed &= is_present == wanted;
  });
  return is_allowed;
}

SexpireArguments::SexpireArguments(Call& call, ValueType type, TimeForm form)
    : deadline(take_member_deadline(call, form)) {
  Arguments& args = call.args;
  const DeadlineTerms terms(type);
  bool has_two_conditions = false;
  while (!args.empty()) {
    if (args.accept(terms.many)) {
      if (!members.empty()) terms.refuse(kMembersTwice);
      if (args.size() < 2) terms.refuse("ERR {3} requires at least num{1} and one {0} argument");
      members = take_counted_members(
          args, take_member_count(args, terms, "ERR Parameter `num{2}` should be greater than 0"));
    } else if (const auto given = accept_deadline_condition(args)) {
      has_two_conditions |= condition != Condition::kAlways && condition != given;
      condition = *given;
    } else {
      refuse_next_argument(args);
    }
  }
  if (members.empty()) terms.refuse(kMembersMissing);
  if (has_two_conditions) throw CommandError("ERR Multiple condition flags specified");
}

bool SexpireArguments::allows(int64_t current) const {
  switch (condition) {
    case Condition::kIfNone:
      return current == kForever;
    case Condition::kIfAny:
      return current != kForever;
    case Condition::kIfLater:
      return deadline > current;
    case Condition::kIfSooner:
      return deadline < current;
    case Condition::kAlways:
      break;
  }
  return true;
}

}  // namespace venn
