#include "venn/commands/sets/deadline_arguments.h"

#include <string>

namespace venn {
namespace {

constexpr const char* kMembersTwice = "ERR MEMBERS keyword specified multiple times";
constexpr const char* kMembersMissing = "ERR missing MEMBERS argument";

int64_t take_member_deadline(Call& call, TimeForm form) {
  const int64_t time = call.args.integer();
  if (time < 0) throw CommandError("ERR invalid expire time, must be >= 0");
  const int64_t deadline = to_deadline(call, time, form);
  if (deadline > kLastDeadline) throw CommandError(errors::invalid_expiry(call.command.name));
  return std::max<int64_t>(deadline, 1);
}

Texts take_counted_members(Arguments& args, std::string_view bad_count) {
  const size_t count = args.count(1, bad_count);
  if (count > args.size()) throw CommandError("ERR wrong number of arguments");
  return args.take(count);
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

std::optional<bool> accept_presence(Arguments& args) {
  if (args.accept("mnx")) return false;
  if (args.accept("mxx")) return true;
  return {};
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

Texts take_members(Arguments& args) {
  if (!args.accept("members"))
    throw CommandError("ERR Mandatory argument MEMBERS is missing or not at the right position");
  if (args.count(1, "ERR Number of members must be a positive integer") != args.size())
    throw CommandError("ERR The `nummembers` parameter must match the number of arguments");
  return args.rest();
}

SaddexArguments::SaddexArguments(Call& call) {
  constexpr const char* kBadCount = "ERR invalid number of members";
  Arguments& args = call.args;
  refuse_bare_seconds(args);
  if (args.size() < 3) throw CommandError(errors::wrong_arity(call.command.name));
  const auto check_first_time = [this] {
    if (deadline == kForever && !keeps_deadlines) return;
    throw CommandError("ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified");
  };
  while (!args.empty()) {
    if (const auto form = accept_time_form(args)) {
      check_first_time();
      if (args.empty()) throw CommandError("ERR missing expire time");
      deadline = take_member_deadline(call, *form);
    } else if (args.accept("members")) {
      if (!members.empty()) throw CommandError(kMembersTwice);
      if (args.size() < 2) throw CommandError("ERR wrong number of arguments");
      members = take_counted_members(args, kBadCount);
    } else if (args.accept("keepttl")) {
      check_first_time();
      keeps_deadlines = true;
    } else if (const auto presence = accept_presence(args)) {
      if (needs_present)
        throw CommandError("ERR Only one of MXX or MNX arguments can be specified");
      needs_present = presence;
    } else {
      refuse_next_argument(args);
    }
  }
  if (members.empty()) throw CommandError(kMembersMissing);
}

SexpireArguments::SexpireArguments(Call& call, TimeForm form)
    : deadline(take_member_deadline(call, form)) {
  Arguments& args = call.args;
  bool has_two_conditions = false;
  while (!args.empty()) {
    if (args.accept("members")) {
      if (!members.empty()) throw CommandError(kMembersTwice);
      if (args.size() < 2)
        throw CommandError("ERR MEMBERS requires at least nummembers and one member argument");
      members = take_counted_members(args, "ERR Parameter `numMembers` should be greater than 0");
    } else if (const auto given = accept_deadline_condition(args)) {
      has_two_conditions |= condition != Condition::kAlways && condition != given;
      condition = *given;
    } else {
      refuse_next_argument(args);
    }
  }
  if (members.empty()) throw CommandError(kMembersMissing);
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
