#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "venn/commands/call.h"
#include "venn/commands/families.h"

namespace venn::families {
namespace {

struct SortOptions {
  explicit SortOptions(Call& call) {
    for (Arguments& args = call.args; !args.empty();) {
      if (args.accept("asc")) {
        descends = false;
      } else if (args.accept("desc")) {
        descends = true;
      } else if (args.accept("alpha")) {
        is_alphabetic = true;
      } else if (args.accept("limit")) {
        const Texts range = args.take(2);
        offset = std::max<int64_t>(0, to_integer(range[0]));
        count = to_integer(range[1]);
      } else if (args.accept("by")) {
        weights = args.next();
        is_unsorted |= weights->find('*') == std::string_view::npos;
      } else if (args.accept("get")) {
        outputs.push_back(args.next());
      } else if (call.command.name == "sort" && args.size() > 1 && args.accept("store")) {
        throw CommandError(
            "ERR SORT STORE is not supported: it would make a list, and Venn has no lists");
      } else {
        throw CommandError(errors::kSyntax);
      }
    }
    if (outputs.empty()) outputs.emplace_back("#");
  }

  bool descends = false;
  bool is_alphabetic = false;
  bool is_unsorted = false;
  int64_t offset = 0;
  int64_t count = -1;
  std::optional<std::string_view> weights;
  std::vector<std::string_view> outputs;
};

struct SortItem {
  std::string member;
  double score = 0;
  std::optional<std::string_view> text;  // the weight, when sorting alphabetically by other keys
};

// The string at the key that the pattern names once its star is replaced by the member.
std::optional<std::string_view> look_up(Database& db, std::string_view pattern,
                                        std::string_view member) {
  if (pattern == "#") return member;
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return {};
  // "->field" names a hash's field, and there are no hashes.
  if (const size_t arrow = pattern.find("->", star);
      arrow != std::string_view::npos && arrow + 2 < pattern.size())
    return {};
  const Value* value = db.read(std::string(pattern).replace(star, 1, member));
  if (value == nullptr || value->is_set()) return {};
  return value->payload();
}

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

void order(Database& db, const SortOptions& options, std::vector<SortItem>& items) {
  for (SortItem& item : items) {
    const auto weight = look_up(db, options.weights.value_or("#"), item.member);
    if (!options.is_alphabetic) {
      item.score = weight ? to_score(*weight) : 0;
    } else if (options.weights.value_or("#") != "#") {
      item.text = weight;
    }
  }
  std::ranges::sort(
      items, {}, [](const SortItem& item) { return std::tie(item.score, item.text, item.member); });
  if (options.descends) std::ranges::reverse(items);
}

void sort_set(Call& call) {
  const auto key = call.args.next();
  const SortOptions options(call);
  std::vector<SortItem> items;
  call.db.read_set(key).for_each(
      [&](std::string_view member) { items.push_back({std::string(member), 0, {}}); });
  if (!options.is_unsorted) order(call.db, options, items);

  auto shown =
      std::span(items).subspan(std::min(items.size(), static_cast<size_t>(options.offset)));
  if (options.count >= 0)
    shown = shown.first(std::min(shown.size(), static_cast<size_t>(options.count)));
  call.reply.array(shown.size() * options.outputs.size());
  for (const SortItem& item : shown) {
    // Nulls are not held to the reply limit by themselves.
    if (call.reply.room() == 0) throw ReplyTooLarge();
    for (const std::string_view pattern : options.outputs)
      call.reply.bulk_or_null(look_up(call.db, pattern, item.member));
  }
}

}  // namespace

Rows sorting() {
  constexpr std::string_view kSyntax =
      "key [BY pattern] [LIMIT offset count] [GET pattern]... [ASC | DESC] [ALPHA]";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"sort", -2, kRead, kOneKey, sort_set, kSyntax,
       "Lists a set's members in order. STORE is refused."},
      {"sort_ro", -2, kRead, kOneKey, sort_set, kSyntax, "The same as SORT."},
  });
  return kRows;
}

}  // namespace venn::families
