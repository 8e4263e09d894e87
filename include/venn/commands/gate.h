#pragma once

#include <string>

#include "venn/commands/session.h"

namespace venn {

// The one place that decides whether a request may run: its name and arity, authentication,
// memory, the disk, and this server's part in replication. Throws the error if it may not.
void check_gate(Session& session, const Command* command, Texts request);

}  // namespace venn
