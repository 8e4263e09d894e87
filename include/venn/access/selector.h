#pragma once

#include <optional>

#include "venn/access/command_rights.h"
#include "venn/access/denial.h"
#include "venn/access/patterns.h"

namespace venn::access {

// One set of rights. A request must fit within a single one of its user's.
struct Selector {
  Selector(const CommandTable& table, const Config& config)
      : commands(table), channels(config.acl_pubsub_default == NewUserChannels::kAll) {}

  // Throws RuleError.
  void apply(std::string_view rule);
  // Rules that make a new selector the same as this one, whatever the settings.
  Words rules() const;

  std::optional<Denial> judge(const Command& command, Texts request) const;
  bool allows_all() const {
    return commands.allow_all() && keys.allow_all() && channels.allow_all();
  }

  CommandRights commands;
  KeyRights keys;
  ChannelRights channels;
};

}  // namespace venn::access
