#include "venn/engine/execution/command_table.h"

namespace venn {

CommandTable::CommandTable(std::span<const CommandFamily> families, Handler help) {
  for (const auto& [group, rows] : families) {
    for (const CommandRow& row : rows) add(row, group);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the table grows meanwhile
  for (size_t i = 0, rows = commands_.size(); i < rows; ++i) {
    if (commands_[i].subcommands.empty()) continue;
    const std::string& name = help_names_.emplace_back(std::string(commands_[i].name) + "|help");
    add({name, 2, kStale | kWhileLoading, kNoKeys, help, "", "Lists these subcommands."},
        commands_[i].group);
  }
}

void CommandTable::add(const CommandRow& row, CommandGroup group) {
  auto& home = (row.flags & kUnlisted) != 0 ? unlisted_ : commands_;
  Command& command = home.emplace_back(Command{row, group, nullptr, {}, {}});
  if (const size_t bar = row.name.find('|'); bar != std::string_view::npos) {
    const std::string_view container_name = row.name.substr(0, bar);
    Command* container = resolve({&container_name, 1});
    container->subcommands.push_back(&command);
    command.container = container;
    return;
  }
  size_t slot = slot_of(row.name);
  while (slots_[slot] != nullptr) slot = (slot + 1) % kSlots;
  slots_[slot] = &command;
}

// The length and three letters tell nearly all names apart, for far less than a hash of the whole.
size_t CommandTable::slot_of(std::string_view name) {
  if (name.size() < 3) return 0;
  const auto letter = [&](size_t at) { return static_cast<size_t>(name[at] & 31); };
  return ((letter(0) * 331) + (letter(2) * 97) + (letter(name.size() - 1) * 29) + name.size()) %
         kSlots;
}

Command* CommandTable::resolve(Texts request) const {
  size_t slot = slot_of(request[0]);
  while (slots_[slot] != nullptr && !is_word(request[0], slots_[slot]->name))
    slot = (slot + 1) % kSlots;
  Command* command = slots_[slot];
  if (command == nullptr || request.size() == 1) return command;
  for (Command* subcommand : command->subcommands) {
    if (is_word(request[1], subcommand->own_name())) return subcommand;
  }
  return command;
}

const Command* CommandTable::find(std::string_view full_name) const {
  for (const Command& command : commands_) {
    if (is_word(full_name, command.name)) return &command;
  }
  return nullptr;
}

void CommandTable::reset_stats() {
  for (Command& command : commands_) command.stats = {};
}

}  // namespace venn
