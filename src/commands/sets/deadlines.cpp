#include "venn/commands/sets/deadlines.h"

#include "venn/commands/jobs/member_effects.h"
#include "venn/commands/sets/deadline_arguments.h"

namespace venn {
namespace {

// What the commands that answer for each member say, where it is not a time.
enum MemberReply : int8_t {
  kNoSuchMember = -2,
  kHasNoDeadline = -1,
  kConditionUnmet = 0,
  kChanged = 1,
  kRemovedAsDue = 2,
};

void log_field_deadline(Call& call, std::string_view key, Texts fields, int64_t deadline) {
  if (!call.is_logged()) return;
  const Decimal time(deadline);
  const Decimal count(std::ssize(fields));
  std::vector<std::string_view> words = {deadline == kForever ? "HPERSIST" : "HPEXPIREAT", key};
  if (deadline != kForever) words.push_back(time.text());
  words.insert(words.end(), {"FIELDS", count.text()});
  words.insert(words.end(), fields.begin(), fields.end());
  call.log_as(words);
}

}  // namespace

size_t remove_as_due(Call& call, ValueType type, std::string_view key, Texts members) {
  const bool is_set = type == ValueType::kSet;
  const size_t removed =
      is_set ? call.db.remove_members(key, members) : call.db.remove_fields(key, members);
  if (removed != 0) log_members(call, is_set ? "SREM" : "HDEL", key, members);
  return removed;
}

size_t change_deadlines(Call& call, ValueType type, std::string_view key, Texts members,
                        int64_t deadline) {
  const size_t changed = call.db.set_member_deadlines(key, members, deadline, type);
  const auto log = type == ValueType::kSet ? log_deadline : log_field_deadline;
  if (changed != 0) log(call, key, members, deadline);
  return changed;
}

void expire_members(Call& call, ValueType type, TimeForm form) {
  const auto key = call.args.next();
  const SetView set(call.db.read(key, type));
  const SexpireArguments options(call, type, form);
  const bool removes = is_already_due(call, options.deadline);
  ChosenMembers chosen(call, options.members.size());
  call.reply.array(options.members.size());
  for (const std::string_view member : options.members) {
    std::optional<int64_t> current = set.deadline_of(member);
    if (chosen.contains(member)) current = removes ? std::nullopt : std::optional(options.deadline);
    if (!current || !options.allows(*current)) {
      call.reply.integer(int64_t{current ? kConditionUnmet : kNoSuchMember});
      continue;
    }
    call.reply.integer(int64_t{removes ? kRemovedAsDue : kChanged});
    chosen.add(member);
  }
  if (chosen.all().empty()) return;
  removes ? remove_as_due(call, type, key, chosen.all())
          : change_deadlines(call, type, key, chosen.all(), options.deadline);
}

void persist_members(Call& call, ValueType type) {
  const auto key = call.args.next();
  const SetView set(call.db.read(key, type));
  const Texts members = take_members(call.args, type);
  ChosenMembers chosen(call, members.size());
  call.reply.array(members.size());
  for (const std::string_view member : members) {
    const std::optional<int64_t> current = set.deadline_of(member);
    if (!current || current == kForever || chosen.contains(member)) {
      call.reply.integer(int64_t{current ? kHasNoDeadline : kNoSuchMember});
      continue;
    }
    call.reply.integer(int64_t{kChanged});
    chosen.add(member);
  }
  if (!chosen.all().empty()) change_deadlines(call, type, key, chosen.all(), kForever);
}

void show_member_deadlines(Call& call, ValueType type, TimeForm form) {
  const SetView set(call.db.read(call.args.next(), type));
  const Texts members = take_members(call.args, type);
  call.reply.array(members.size());
  for (const std::string_view member : members) {
    const std::optional<int64_t> deadline = set.deadline_of(member);
    if (!deadline || deadline == kForever) {
      call.reply.integer(int64_t{deadline ? kHasNoDeadline : kNoSuchMember});
      continue;
    }
    // Unlike a key's time, it is rounded up.
    const int64_t time = *deadline - (form.is_absolute ? 0 : call.now());
    call.reply.integer((time + form.milliseconds - 1) / form.milliseconds);
  }
}

}  // namespace venn
