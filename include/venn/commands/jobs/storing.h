#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "venn/core/algebra/expression.h"
#include "venn/core/algebra/sink.h"
#include "venn/engine/execution/call.h"

namespace venn::jobs {

// Makes an expression of some values, and checks their types. It is asked again whenever those
// have changed.
using Formula = std::function<Expression(std::span<const SetView>)>;
// Puts the result in place.
using Commit = std::function<void(Value::Ptr result)>;

// Views of the keys' values, whatever their types.
std::vector<SetView> read_inputs(DatabaseHandle database, Texts keys);
// These two throw WrongType, even where a missing key has already decided the result.
void require_sets(std::span<const SetView> inputs);
std::vector<SetView> read_sets(DatabaseHandle database, Texts keys);

// Computes a formula of the sets at `keys`, commits it under `destination` and replies with its
// size. Its members are plain, unless they are to carry deadlines as that operator does.
// A command of Venn's own gives the words to log it by, which happens before the commit.
Job store_result(Call& call, std::string_view destination, Texts keys, Formula formula,
                 Commit commit, std::optional<Operator> carrying, Texts own_command = {});

}  // namespace venn::jobs
