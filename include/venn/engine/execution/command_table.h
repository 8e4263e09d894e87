#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>

#include "venn/engine/execution/command.h"

namespace venn {

struct CommandFamily {
  CommandGroup group;
  std::span<const CommandRow> rows;
};

// Every command, with its statistics.
class CommandTable {
 public:
  // Each container gets a HELP subcommand with that handler.
  CommandTable(std::span<const CommandFamily> families, Handler help);
  CommandTable(const CommandTable&) = delete;
  CommandTable& operator=(const CommandTable&) = delete;

  // The command or subcommand that a request names, in any letter case. For an unknown or missing
  // subcommand, its container. Null for an unknown command.
  Command* resolve(Texts request) const;
  // By a name such as "config|get". Null if there is none.
  const Command* find(std::string_view full_name) const;

  // Containers come before their subcommands.
  const std::deque<Command>& all() const { return commands_; }
  void reset_stats();

 private:
  static constexpr size_t kSlots = 1024;

  static size_t slot_of(std::string_view name);
  void add(const CommandRow& row, CommandGroup group);

  std::deque<Command> commands_;
  std::deque<Command> unlisted_;
  std::deque<std::string> help_names_;
  std::array<Command*, kSlots> slots_{};
};

}  // namespace venn
