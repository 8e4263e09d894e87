#pragma once

#include <functional>

#include "venn/engine/execution/call.h"

namespace venn::jobs {

Job reply_with_dump(Call& call, const Value& value);

// Gets the value and, if Redis and Valkey replicas need one, a payload that they accept.
using CommitRestored = std::function<void(Value::Ptr&, std::string_view portable)>;

// Builds the value in a payload.
Job restore(Call& call, std::string_view key, std::string_view payload, CommitRestored commit);

}  // namespace venn::jobs
