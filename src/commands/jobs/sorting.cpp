#include "venn/commands/jobs/sorting.h"

#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "venn/db/past_keys.h"

namespace venn::jobs {
namespace {

constexpr size_t kItemsPerPause = 128;

// The strings and the fields of hashes that a plan's patterns name, as they were when the sort
// began.
class NamedStrings {
 public:
  NamedStrings(Call& call, const SortPlan& plan) : database_(call.db) {
    std::vector<std::string_view> patterns = plan.outputs;
    patterns.push_back(plan.weights);
    std::erase_if(patterns, [](std::string_view pattern) { return !names_keys(pattern); });
    for (std::string_view& pattern : patterns) pattern = key_part(pattern);
    if (patterns.empty()) return;
    const auto may_be_named = [patterns](std::string_view key) {
      return std::ranges::any_of(patterns, [&](std::string_view pattern) {
        const size_t star = pattern.find('*');
        return key.starts_with(pattern.substr(0, star)) && key.ends_with(pattern.substr(star + 1));
      });
    };
    keys_.emplace(call.db, may_be_named, PastKeys::Remembers::kStringsAndHashes, call.must_restart);
  }

  std::optional<std::string_view> look_up(std::string_view pattern, std::string_view member) {
    if (pattern == "#") return member;
    if (!keys_ || !names_keys(pattern)) return {};
    const std::string_view key = key_part(pattern);
    const Value* value = keys_->read(std::string(key).replace(key.find('*'), 1, member));
    if (value == nullptr || value->is_string() != (key.size() == pattern.size())) return {};
    if (value->is_string()) return value->payload();
    const std::string_view field = pattern.substr(key.size() + 2);
    // A hash that was kept from before a change may still have the fields that were due then.
    if (database_.has_due_members(*value) &&
        SetView(value).deadline_of(field) <= database_.moment().now)
      return {};
    return HashView(value).find(field);
  }

 private:
  static bool names_keys(std::string_view pattern) {
    return pattern.find('*') != std::string_view::npos;
  }
  // Without the "->field" that may follow the star.
  static std::string_view key_part(std::string_view pattern) {
    const size_t arrow = pattern.find("->", pattern.find('*'));
    return arrow == pattern.size() - 2 ? pattern : pattern.substr(0, arrow);
  }

  DatabaseHandle database_;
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

// A sorted set's is by score.
template <typename Visit>
uint64_t scan_in_own_order(SetView set, uint64_t cursor, const Visit& visit) {
  if (set.value() == nullptr || set.value()->is_set())
    return set.scan_texts(cursor, kItemsPerPause, visit);
  Ranks left{cursor, set.size() - cursor};
  SortedSetView(set.value())
      .visit(left.take(kItemsPerPause, false), false,
             [&](std::string_view member, double) { visit(member); });
  return left.count == 0 ? 0 : left.first;
}

}  // namespace

Job reply_sorted(Call& call, SetView set, SortPlan plan) {
  const bool has_scores = set.value() != nullptr && !set.value()->is_set();
  if (plan.is_unsorted && !has_scores) plan.range.descends = false;
  call.reply.check_room_for(
      std::min(plan.range.count, set.size() - std::min(set.size(), plan.range.offset)));
  NamedStrings strings(call, plan);
  Sorter sorter(plan.range);
  size_t rank = 0;
  const auto add = [&](std::string_view member) {
    sorter.add(weigh(plan, strings, member, rank++));
  };
  for (uint64_t cursor = 0; (cursor = scan_in_own_order(set, cursor, add)) != 0;)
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
