#include "venn/commands/jobs/sorting.h"

#include <array>

#include "venn/commands/families.h"

namespace venn::families {
namespace {

void take_range(Arguments& args, Sorter::Options& range) {
  const Texts numbers = args.take(2);
  range.offset = static_cast<size_t>(std::max<int64_t>(0, to_integer(numbers[0])));
  const int64_t count = to_integer(numbers[1]);
  range.count = count < 0 ? SIZE_MAX : static_cast<size_t>(count);
}

jobs::SortPlan take_sort_plan(Arguments& args, bool knows_store) {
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
      plan.is_unsorted |= plan.weights.find('*') == std::string_view::npos;
    } else if (args.accept("get")) {
      plan.outputs.push_back(args.next());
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

template <bool kKnowsStore>
Job sort_set(Call& call) {
  const auto key = call.args.next();
  jobs::SortPlan plan = take_sort_plan(call.args, kKnowsStore);
  return jobs::reply_sorted(call, call.db.read_set(key), std::move(plan));
}

}  // namespace

Rows sorting() {
  constexpr std::string_view kSyntax =
      "key [BY pattern] [LIMIT offset count] [GET pattern]... [ASC | DESC] [ALPHA]";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"sort", -2, kRead | kKeyPatterns, kOneKey, sort_set<true>, kSyntax,
       "Lists a set's members in order. STORE is refused."},
      {"sort_ro", -2, kRead | kKeyPatterns, kOneKey, sort_set<false>, kSyntax, "The same as SORT."},
  });
  return kRows;
}

}  // namespace venn::families
