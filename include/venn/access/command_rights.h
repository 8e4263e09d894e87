#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "venn/access/listing.h"
#include "venn/config/codec.h"
#include "venn/engine/execution/command_table.h"

namespace venn::access {

// Which commands may be run: the rules as they were given, and their sum for each row.
class CommandRights {
 public:
  explicit CommandRights(const CommandTable& table)
      : table_(&table), is_allowed_(table.all().size()) {}

  // Takes `allcommands`, `nocommands`, or a rule that begins with + or -. False for any other.
  // Throws RuleError.
  bool apply(std::string_view rule);

  bool allow(const Command& command, Texts request) const {
    return is_allowed_[command.number] || allow_first_argument(command, request);
  }
  bool allow_all() const { return std::ranges::count(is_allowed_, false) == 0; }
  bool allow_any() const { return std::ranges::find(is_allowed_, true) != is_allowed_.end(); }
  Words rules() const;

 private:
  void start_from(bool allows);
  void change_category(std::string_view name, bool allows);
  void change_command(const std::string& name, bool allows);
  void add_first_argument(const std::string& name);
  void set(const Command& command, bool allows);
  bool allow_first_argument(const Command& command, Texts request) const;

  const CommandTable* table_;
  bool starts_from_all_ = false;
  Listing<bool> changes_;  // whether each command or "@category" was added or taken away
  std::vector<bool> is_allowed_;
  // From rules such as +select|0, for commands that are otherwise denied.
  std::map<const Command*, std::set<std::string>> first_arguments_;
};

}  // namespace venn::access
