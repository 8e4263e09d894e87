#include <array>
#include <unordered_set>

#include "venn/commands/families.h"
#include "venn/commands/jobs/member_effects.h"
#include "venn/commands/sets/deadline_arguments.h"

namespace venn::families {
namespace {

// What the commands that answer for each member say, where it is not a time.
enum MemberReply : int8_t {
  kNoSuchMember = -2,
  kHasNoDeadline = -1,
  kConditionUnmet = 0,
  kChanged = 1,
  kRemovedAsDue = 2,
};

// A member that is named twice is answered as if the first mention had already taken effect.
class ChosenMembers {
 public:
  ChosenMembers(const Call& call, size_t named)
      : may_repeat_(named > 1), seen_(0, TextHash{&call.shared.sets.hasher}) {}

  Texts all() const { return chosen_; }
  bool contains(std::string_view member) const { return may_repeat_ && seen_.contains(member); }
  void add(std::string_view member) {
    if (!may_repeat_ || seen_.insert(member).second) chosen_.push_back(member);
  }

 private:
  bool may_repeat_;
  std::unordered_set<std::string_view, TextHash> seen_;
  std::vector<std::string_view> chosen_;
};

// Never during a replay, whose effects took place before that time.
bool is_already_due(const Call& call, int64_t deadline) {
  return call.caller.moment.overdue != Overdue::kKeep && deadline <= call.now();
}

size_t remove_as_due(Call& call, std::string_view key, Texts members) {
  const size_t removed = call.db.remove_members(key, members);
  if (removed != 0) log_members(call, "SREM", key, members);
  return removed;
}

// The members must be present.
size_t change_deadlines(Call& call, std::string_view key, Texts members, int64_t deadline) {
  const size_t changed = call.db.set_member_deadlines(key, members, deadline);
  if (changed != 0) log_deadline(call, key, members, deadline);
  return changed;
}

bool add_with_deadline(Call& call, std::string_view key, const SaddexArguments& options) {
  const Texts members = options.members;
  if (is_already_due(call, options.deadline)) return remove_as_due(call, key, members) != 0;
  const bool has_added = call.db.add_members(key, members) != 0;
  if (!options.keeps_deadlines && change_deadlines(call, key, members, options.deadline) != 0)
    return true;
  if (has_added) log_members(call, "SADD", key, members);
  // Two heartbeats in one millisecond get the same answer.
  return has_added || options.deadline != kForever;
}

void saddex(Call& call) {
  const auto key = call.args.next();
  const SaddexArguments options(call);
  bool is_allowed = true;
  if (options.needs_present) {
    call.db.read_set(key).contains_each(options.members, [&](bool is_present) {
      is_allowed &= is_present == *options.needs_present;
    });
  }
  call.reply.integer(is_allowed && add_with_deadline(call, key, options));
}

template <TimeForm kForm>
void sexpire(Call& call) {
  const auto key = call.args.next();
  const SetView set = call.db.read_set(key);
  const SexpireArguments options(call, kForm);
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
  removes ? remove_as_due(call, key, chosen.all())
          : change_deadlines(call, key, chosen.all(), options.deadline);
}

void spersist(Call& call) {
  const auto key = call.args.next();
  const SetView set = call.db.read_set(key);
  const Texts members = take_members(call.args);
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
  if (!chosen.all().empty()) change_deadlines(call, key, chosen.all(), kForever);
}

template <TimeForm kForm>
void show_member_deadlines(Call& call) {
  const SetView set = call.db.read_set(call.args.next());
  const Texts members = take_members(call.args);
  call.reply.array(members.size());
  for (const std::string_view member : members) {
    const std::optional<int64_t> deadline = set.deadline_of(member);
    if (!deadline || deadline == kForever) {
      call.reply.integer(int64_t{deadline ? kHasNoDeadline : kNoSuchMember});
      continue;
    }
    // Unlike a key's time, it is rounded up.
    const int64_t time = *deadline - (kForm.is_absolute ? 0 : call.now());
    call.reply.integer((time + kForm.milliseconds - 1) / kForm.milliseconds);
  }
}

}  // namespace

Rows member_expiry() {
  constexpr unsigned kClearsDeadlines = kWrite | kFast | kBrief;
  // Unlike a key's, a first deadline can make a small set many times larger.
  constexpr unsigned kSetsDeadlines = kClearsDeadlines | kGrows;
  constexpr unsigned kShowsDeadlines = kRead | kFast | kBrief;
  constexpr std::string_view kMembers = "key MEMBERS nummembers member...";
  constexpr KeyPositions kAlteredKey = kOneKey.which_it(key_use::kAlters);
  static constexpr auto kRows = std::to_array<CommandRow>({
      // One less than it needs, so that Dragonfly's shortest form is told the syntax too.
      {"saddex", -4, kSetsDeadlines, kAlteredKey, saddex,
       "key [MNX | MXX] [EX seconds | PX milliseconds | EXAT unix-seconds | "
       "PXAT unix-milliseconds | KEEPTTL] MEMBERS nummembers member...",
       "Adds members, and sets or clears their deadlines."},
      {"sexpire", -6, kSetsDeadlines, kAlteredKey, sexpire<kInSeconds>,
       "key seconds [NX | XX | GT | LT] MEMBERS nummembers member...",
       "Sets members' time to live."},
      {"spexpire", -6, kSetsDeadlines, kAlteredKey, sexpire<kInMilliseconds>,
       "key milliseconds [NX | XX | GT | LT] MEMBERS nummembers member...",
       "Sets members' time to live."},
      {"sexpireat", -6, kSetsDeadlines, kAlteredKey, sexpire<kAtSeconds>,
       "key unix-seconds [NX | XX | GT | LT] MEMBERS nummembers member...",
       "Sets when members expire."},
      {"spexpireat", -6, kSetsDeadlines, kAlteredKey, sexpire<kAtMilliseconds>,
       "key unix-milliseconds [NX | XX | GT | LT] MEMBERS nummembers member...",
       "Sets when members expire."},
      {"sttl", -5, kShowsDeadlines, kOneKey, show_member_deadlines<kInSeconds>, kMembers,
       "Gives members' time to live in seconds."},
      {"spttl", -5, kShowsDeadlines, kOneKey, show_member_deadlines<kInMilliseconds>, kMembers,
       "Gives members' time to live in milliseconds."},
      {"sexpiretime", -5, kShowsDeadlines, kOneKey, show_member_deadlines<kAtSeconds>, kMembers,
       "Gives when members expire, in Unix seconds."},
      {"spexpiretime", -5, kShowsDeadlines, kOneKey, show_member_deadlines<kAtMilliseconds>,
       kMembers, "Gives when members expire, in Unix milliseconds."},
      {"spersist", -5, kClearsDeadlines, kAlteredKey, spersist, kMembers,
       "Stops members from expiring."},
  });
  return kRows;
}

}  // namespace venn::families
