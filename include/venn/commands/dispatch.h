#pragma once

#include <string_view>

#include "venn/commands/session.h"

namespace venn {

// Takes a request through the gate to its handler, and records what came of it. False if it has
// not finished: the scheduler will give the session another turn, to call this again.
bool dispatch(Session& session, Command* command, Texts request);

// Runs a command that has already passed the gate, to its end: a part of a transaction.
void run_queued(Session& session, Command& command, Texts request);

void reply_error(Session& session, std::string_view error);

}  // namespace venn
