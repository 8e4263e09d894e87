#pragma once

#include <functional>

#include "venn/engine/execution/call.h"

namespace venn::jobs {

Job reply_with_dump(Call& call, const Value& value);

// Builds the value in a payload. `commit` gets it, and, if it is to be logged, a payload that both
// Redis and Valkey accept.
Job restore(Call& call, std::string_view key, std::string_view payload,
            std::function<void(Value::Ptr&, std::string_view portable)> commit);

}  // namespace venn::jobs
