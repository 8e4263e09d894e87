#include "venn/commands/sets/required_keys.h"

#include "venn/core/algebra/expression_parser.h"

namespace venn {

std::vector<std::string_view> take_required_keys(Arguments& args, Texts keys) {
  std::vector<std::string_view> required;
  std::vector<SetView> places;
  while (args.accept("require")) {
    places.resize(keys.size());
    const std::span<const SetView> range = parse_range(args.next(), places);
    if (required.size() + range.size() > kMaxExpressionKeys) {
      throw CommandError("ERR REQUIRE is over a limit: keys are named more than " +
                         std::to_string(kMaxExpressionKeys) + " times");
    }
    const Texts named =
        keys.subspan(static_cast<size_t>(range.data() - places.data()), range.size());
    required.insert(required.end(), named.begin(), named.end());
  }
  return required;
}

void demand_keys(const DatabaseHandle& database, Texts keys) {
  for (const std::string_view key : keys) {
    const Value* const value = database.stored().find(key);
    if (value == nullptr || database.is_expired(*value))
      throw CommandError("ERR required key " + quote(key) + " does not exist");
  }
}

}  // namespace venn
