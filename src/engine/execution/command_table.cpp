#include "venn/engine/execution/command_table.h"

#include <ranges>

#include "venn/config/config.h"
#include "venn/engine/execution/left_out.h"

namespace venn {
namespace {

Categories categories_of(const Command& command) {
  Categories found = category_named(command.has(kFast) ? "fast" : "slow");
  const bool only_contains = command.handler.run == nullptr && command.handler.start == nullptr;
  if (only_contains) return found;
  if (!command.group.category.empty()) found |= category_named(command.group.category.substr(1));
  if (command.has(kRead | kWrite)) found |= category_named(command.has(kWrite) ? "write" : "read");
  if (command.has(kAdmin)) found |= category_named("admin") | category_named("dangerous");
  for (const auto change : std::views::split(command.category_changes, ' ')) {
    const Categories named = category_named({change.begin() + 2, change.end()});
    found = change[0] == '+' ? found | named : found & ~named;
  }
  return found;
}

}  // namespace

CommandTable::CommandTable(std::span<const CommandFamily> families, Handler help) {
  for (const auto& [group, rows] : families) {
    for (const CommandRow& row : rows) add(row, group);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the table grows meanwhile
  for (size_t i = 0, rows = commands_.size(); i < rows; ++i) {
    if (commands_[i].subcommands.empty()) continue;
    const std::string& name = help_names_.emplace_back(std::string(commands_[i].name) + "|help");
    add({name, 2, kStale | kWhileLoading, kNoKeys, help, "", "Lists these subcommands.",
         commands_[i].category_changes},
        commands_[i].group);
  }
}

void CommandTable::add(const CommandRow& row, CommandGroup group) {
  auto& home = (row.flags & kUnlisted) != 0 ? unlisted_ : commands_;
  Command& command = home.emplace_back(Command{row, group, nullptr, {}, {}});
  command.categories = categories_of(command);
  command.number = home.size() - 1;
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

void CommandTable::rename(std::string_view old_name, std::string_view new_name) {
  const auto is_in_use = [&](std::string_view sent) {
    const auto name = renames_.true_name(sent, Sender::kClient);
    if (!name || name->find('|') != std::string_view::npos) return false;
    return find(*name) != nullptr || is_absent_command(*name);
  };
  if (!is_in_use(old_name)) throw ConfigError("no such command");
  if (is_in_use(new_name) && lowercase(new_name) != lowercase(old_name))
    throw ConfigError("the new name is another command's");
  // Venn's stream would mean one command by that name, and Redis's another.
  const bool is_original = find(new_name) != nullptr || is_absent_command(new_name);
  const std::string own_name =
      lowercase(renames_.true_name(old_name, Sender::kClient).value_or(""));
  if (is_original && lowercase(new_name) != own_name)
    throw ConfigError("the new name is another command's original one");
  renames_.add(lowercase(old_name), lowercase(new_name));
}

Command* CommandTable::resolve_sent(std::span<std::string_view> request, Sender sender) const {
  const auto name = renames_.true_name(request[0], sender);
  if (!name) return nullptr;
  request[0] = *name;
  return resolve(request);
}

Request CommandTable::request_from(Texts words, Sender sender,
                                   std::vector<std::string_view>& spare) const {
  if (renames_.empty()) return {resolve(words), words};
  spare.assign(words.begin(), words.end());
  return {resolve_sent(spare, sender), spare};
}

void CommandTable::reset_stats() {
  for (Command& command : commands_) command.stats = {};
}

}  // namespace venn
