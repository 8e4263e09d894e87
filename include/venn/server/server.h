#pragma once

#include "venn/config/config.h"
#include "venn/server/server_log.h"

namespace venn {

// Listens, loads the stored data, and serves until told to stop. Throws std::runtime_error, with
// a line for the log, if it cannot start.
void serve(Config& config, ServerLog& log);

}  // namespace venn
