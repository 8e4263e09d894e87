#pragma once

#include <array>
#include <span>

#include "venn/commands/command.h"

// Each family of commands lives in one file under handlers/, with its rows at the end.
namespace venn::families {

using Rows = std::span<const CommandRow>;

// How many members a job may list between two looks at the clock.
inline constexpr size_t kMembersPerPause = 1024;

Rows sets();
Rows set_draws();
Rows set_algebra();
Rows set_scans();
Rows hyperloglog();
Rows strings();
Rows bitmaps();
Rows keys();
Rows scans();
Rows expiry();
Rows sorting();
Rows transactions();
Rows connection();
Rows clients();
Rows pubsub();
Rows administration();
Rows configuration();
Rows information();
Rows introspection();
Rows persistence();
Rows replication();

// Lists the subcommands of the container that it is called under.
void help(Call& call);

}  // namespace venn::families
