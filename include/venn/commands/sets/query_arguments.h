#pragma once

#include "venn/core/algebra/expression.h"
#include "venn/engine/execution/arguments.h"

// What the commands of set algebra read from their arguments. Each throws a CommandError.
namespace venn {

// `numkeys key...`
Texts take_counted_keys(Arguments& args);
// The number after LIMIT, where 0 is no limit.
size_t take_limit_value(Arguments& args);

Expression read_expression(std::string_view text, std::span<const SetView> sets);
std::span<const SetView> read_range(std::string_view text, std::span<const SetView> sets);

}  // namespace venn
