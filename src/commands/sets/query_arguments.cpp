#include "venn/commands/sets/query_arguments.h"

#include "venn/core/algebra/expression_parser.h"

namespace venn {
namespace {

template <auto kParse>
auto parse_for_command(std::string_view text, std::span<const SetView> sets) {
  try {
    return kParse(text, sets);
  } catch (const ExpressionError& error) {
    throw CommandError(std::string("ERR ") + error.what());
  }
}

}  // namespace

Texts take_counted_keys(Arguments& args) {
  const size_t count = args.count(1, "ERR numkeys should be greater than 0");
  if (count > args.size())
    throw CommandError("ERR Number of keys can't be greater than number of args");
  return args.take(count);
}

size_t take_limit_value(Arguments& args) {
  const size_t limit = args.count(0, "ERR LIMIT can't be negative");
  return limit == 0 ? SIZE_MAX : limit;
}

Expression read_expression(std::string_view text, std::span<const SetView> sets) {
  return parse_for_command<parse_expression>(text, sets);
}

std::span<const SetView> read_range(std::string_view text, std::span<const SetView> sets) {
  return parse_for_command<parse_range>(text, sets);
}

}  // namespace venn
