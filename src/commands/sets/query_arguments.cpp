#include "venn/commands/sets/query_arguments.h"

#include "venn/core/algebra/expression_parser.h"

namespace venn {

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

roaring::Width take_roaring_width(Arguments& args) {
  if (args.accept("roaring32")) return roaring::Width::k32;
  if (args.accept("roaring64")) return roaring::Width::k64;
  throw CommandError("ERR the format must be ROARING32 or ROARING64");
}

void refuse_option(Arguments& args, std::initializer_list<std::string_view> options) {
  constexpr size_t kLongestShown = 128;
  const std::string_view word = args.next();
  const std::string shown(word.substr(0, std::min(word.find('\0'), kLongestShown)));
  if (std::ranges::none_of(options, [&](std::string_view each) { return is_word(word, each); }))
    throw CommandError("ERR unknown option '" + shown + "'");
  throw CommandError("ERR syntax error: '" + shown + "' repeats or contradicts an earlier option");
}

Expression read_expression(const Call& call, std::string_view text,
                           std::span<const SetView> inputs) {
  return parse_expression(text, inputs, [&](size_t bytes) { call.check_room_for(bytes); });
}

}  // namespace venn
