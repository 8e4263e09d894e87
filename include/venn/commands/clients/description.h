#pragma once

#include <string>

#include "venn/engine/clients/session.h"
#include "venn/engine/clients/tracker.h"

namespace venn::families {

// Its line in CLIENT LIST, without the line feed. `now` is in steady milliseconds.
std::string describe_client(Session& session, Tracker& tracker, int64_t now);

}  // namespace venn::families
