#pragma once

#include <functional>

#include "venn/engine/execution/call.h"

namespace venn::jobs {

Job reply_with_dump(Call& call, const Value& value);

// Gets the value and, if it is to be logged, a payload. Both Redis and Valkey accept that, unless
// members have deadlines.
using CommitRestored = std::function<void(Value::Ptr&, std::string_view logged)>;

// Builds the value in a payload.
Job restore(Call& call, std::string_view key, std::string_view payload, CommitRestored commit);

}  // namespace venn::jobs
