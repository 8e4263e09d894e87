#include "venn/commands/jobs/sorting.h"

#include <array>

#include "venn/commands/cluster/mode.h"
#include "venn/commands/families.h"

namespace venn::families {
namespace {

void take_range(Arguments& args, Sorter::Options& range) {
  const Texts numbers = args.take(2);
  range.offset = static_cast<size_t>(std::max<int64_t>(0, to_integer(numbers[0])));
  const int64_t count = to_integer(numbers[1]);
  range.count = count < 0 ? SIZE_MAX : static_cast<size_t>(count);
}

// The keys that a pattern leads to depend on the members, so they cannot be checked in advance.
void demand_all_keys(const Call& call, std::string_view option) {
  const Caller& caller = call.caller;
  if (!caller.is_restricted() || caller.user->may_run_on_any_key(call.command, call.request))
    return;
  throw CommandError("ERR " + std::string(option) +
                     " option of SORT denied due to insufficient ACL permissions.");
}

jobs::SortPlan take_sort_plan(Call& call, bool knows_store) {
  Arguments& args = call.args;
  jobs::SortPlan plan;
  while (!args.empty()) {
    if (args.accept("asc")) {
      plan.range.descends = false;
    } else if (args.accept("desc")) {
      plan.range.descends = true;
    } else if (args.accept("alpha")) {
      plan.is_alphabetic = true;
    } else if (args.accept("limit")) {
      take_range(args, plan.range);
    } else if (args.accept("by")) {
      plan.weights = args.next();
      const bool names_keys = plan.weights.find('*') != std::string_view::npos;
      if (names_keys) demand_all_keys(call, "BY");
      plan.is_unsorted |= !names_keys;
    } else if (args.accept("get")) {
      plan.outputs.push_back(args.next());
      demand_all_keys(call, "GET");
    } else if (knows_store && args.size() > 1 && args.accept("store")) {
      throw CommandError(
          "ERR SORT STORE is not supported: it would make a list, and Venn has no lists");
    } else {
      throw CommandError(errors::kSyntax);
    }
  }
  if (plan.outputs.empty()) plan.outputs.emplace_back("#");
  return plan;
}

// Only a hash tag ahead of the star settles the slot of every key that a pattern can make.
void check_pattern_slot(std::string_view option, std::string_view pattern, std::string_view key) {
  const std::string_view fixed = pattern.substr(0, pattern.find('*'));
  const bool is_tagged = hash_tag(fixed).size() < fixed.size();
  if (fixed.size() == pattern.size() || (is_tagged && slot_of(fixed) == slot_of(key))) return;
  throw CommandError("ERR " + std::string(option) +
                     " option of SORT denied in Cluster mode when keys formed by the pattern may "
                     "be in different slots.");
}

template <bool kKnowsStore>
void keep_patterns_in_slot(Call& call) {
  const Arguments unread = call.args;
  const auto key = call.args.next();
  const jobs::SortPlan plan = take_sort_plan(call, kKnowsStore);
  check_pattern_slot("BY", plan.weights, key);
  for (const std::string_view pattern : plan.outputs) check_pattern_slot("GET", pattern, key);
  call.args = unread;
}

template <bool kKnowsStore>
Job sort_set(Call& call) {
  const auto key = call.args.next();
  jobs::SortPlan plan = take_sort_plan(call, kKnowsStore);
  const Value* value = call.db.read(key);
  if (value != nullptr && !value->is_set() && value->type() != ValueType::kSortedSet)
    throw WrongType();
  return jobs::reply_sorted(call, SetView(value), std::move(plan));
}

}  // namespace

Rows sorting() {
  constexpr std::string_view kSyntax =
      "key [BY pattern] [LIMIT offset count] [GET pattern]... [ASC | DESC] [ALPHA]";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"sort", -2, kRead | kKeyPatterns, kOneKey,
       limited_in_cluster<sort_set<true>, keep_patterns_in_slot<true>>, kSyntax,
       "Lists the members of a set or a sorted set in order. STORE is refused.",
       "-@keyspace -@read +@write +@set +@sortedset +@list +@dangerous"},
      {"sort_ro", -2, kRead | kKeyPatterns, kOneKey,
       limited_in_cluster<sort_set<false>, keep_patterns_in_slot<false>>, kSyntax,
       "The same as SORT.", "-@keyspace +@set +@sortedset +@list +@dangerous"},
  });
  return kRows;
}

}  // namespace venn::families
