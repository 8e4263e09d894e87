#include "venn/commands/jobs/sorting.h"

#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "venn/db/past_keys.h"

namespace venn::jobs {
namespace {

constexpr size_t kItemsPerPause = 128;

// The strings that a plan's patterns name, as they were when the sort began.
class NamedStrings {
 public:
  NamedStrings(Call& call, const SortPlan& plan) {
    std::vector<std::string_view> patterns = plan.outputs;
    patterns.push_back(plan.weights);
    std::erase_if(patterns, [](std::string_view pattern) { return !names_keys(pattern); });
    if (patterns.empty()) return;
    const auto may_be_named = [patterns](std::string_view key) {
      return std::ranges::any_of(patterns, [&](std::string_view pattern) {
        const size_t star = pattern.find('*');
        return key.starts_with(pattern.substr(0, star)) && key.ends_with(pattern.substr(star + 1));
      });
    };
    keys_.emplace(call.db, may_be_named, PastKeys::Remembers::kStrings, call.must_restart);
  }

  std::optional<std::string_view> look_up(std::string_view pattern, std::string_view member) {
    if (pattern == "#") return member;
    if (!keys_ || !names_keys(pattern)) return {};
    return keys_->read_string(std::string(pattern).replace(pattern.find('*'), 1, member));
  }

 private:
  // "->field" names a hash's field, and there are no hashes.
  static bool names_keys(std::string_view pattern) {
    const size_t star = pattern.find('*');
    if (star == std::string_view::npos) return false;
    const size_t arrow = pattern.find("->", star);
    return arrow == std::string_view::npos || arrow + 2 == pattern.size();
  }

  std::optional<PastKeys> keys_;
};

double to_score(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double score = std::strtod(terminated.c_str(), &end);
  if (text.empty() || is_space(text[0]) || end != end_of(terminated) || errno == ERANGE ||
      std::isnan(score)) {
    throw CommandError("ERR One or more scores can't be converted into double");
  }
  return score;
}

// `rank` is the member's place in the set's own order.
Sorter::Item weigh(const SortPlan& plan, NamedStrings& strings, std::string_view member,
                   size_t rank) {
  if (plan.is_unsorted) return {static_cast<double>(rank), {}, member};
  const auto weight = strings.look_up(plan.weights, member);
  if (!plan.is_alphabetic) return {weight ? to_score(*weight) : 0, {}, member};
  return {0, plan.weights == "#" ? std::nullopt : weight, member};
}

}  // namespace

Job reply_sorted(Call& call, SetView set, SortPlan plan) {
  if (plan.is_unsorted) plan.range.descends = false;
  call.reply.check_room_for(
      std::min(plan.range.count, set.size() - std::min(set.size(), plan.range.offset)));
  NamedStrings strings(call, plan);
  Sorter sorter(plan.range);
  size_t rank = 0;
  const auto add = [&](std::string_view member) {
    sorter.add(weigh(plan, strings, member, rank++));
  };
  for (uint64_t cursor = 0; (cursor = set.scan_texts(cursor, kItemsPerPause, add)) != 0;)
    co_await call.pause();
  while (sorter.step()) co_await call.pause();

  call.reply.array(sorter.size() * plan.outputs.size());
  for (size_t left = sorter.size(); left > 0; --left) {
    const std::string_view member = sorter.next();
    for (const std::string_view pattern : plan.outputs) {
      // Nulls are not held to the reply limit by themselves.
      if (call.reply.room() == 0) throw ReplyTooLarge();
      call.reply.bulk_or_null(strings.look_up(pattern, member));
      co_await call.pause_after_member();
    }
  }
}

}  // namespace venn::jobs
