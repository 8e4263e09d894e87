#pragma once

#include "venn/core/algebra/expression.h"
#include "venn/core/roaring/format.h"
#include "venn/engine/execution/call.h"

// What the commands of set algebra read from their arguments. Each throws its error reply.
namespace venn {

// `numkeys key...`
Texts take_counted_keys(Arguments& args);
// The number after LIMIT, where 0 is no limit.
size_t take_limit_value(Arguments& args);

// A payload does not say how wide its values are.
roaring::Width take_roaring_width(Arguments& args);
// Names the next argument. If it is one of the command's options, it has come once too often.
[[noreturn]] void refuse_option(Arguments& args, std::initializer_list<std::string_view> options);

Expression read_expression(const Call& call, std::string_view text,
                           std::span<const SetView> inputs);

}  // namespace venn
