#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>

#include "venn/engine/execution/command.h"
#include "venn/engine/execution/renames.h"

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

  // Those go by the names in rows. These heed `rename-command`.
  // Throws ConfigError if there is no such command, or the new name is in use.
  void rename(std::string_view old_name, std::string_view new_name);
  const Renames& renames() const { return renames_; }
  // Puts a renamed command's true name in place of the first word.
  Command* resolve_sent(std::span<std::string_view> request, Sender sender) const;
  // For words that must stay as they are. If they need a change, it is made in `spare`.
  Request request_from(Texts words, Sender sender, std::vector<std::string_view>& spare) const;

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
  Renames renames_;
};

}  // namespace venn
