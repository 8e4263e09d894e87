#include "venn/commands/sets/required_keys.h"

#include "venn/core/algebra/expression_parser.h"

namespace venn {

void take_required_keys(Call& call, Texts keys) {
  if (!call.args.accept("require")) return;
  const std::vector<SetView> places(keys.size());
  size_t mentions = 0;
  do {
    const std::span<const SetView> range = parse_range(call.args.next(), places);
    mentions += range.size();
    if (mentions > kMaxExpressionKeys) {
      throw CommandError("ERR REQUIRE is over a limit: keys are named more than " +
                         std::to_string(kMaxExpressionKeys) + " times");
    }
    const auto first = static_cast<size_t>(range.data() - places.data());
    for (const std::string_view key : keys.subspan(first, range.size())) {
      if (call.db.peek(key) == nullptr)
        throw CommandError("ERR required key " + quote(key) + " does not exist");
    }
  } while (call.args.accept("require"));
}

}  // namespace venn
