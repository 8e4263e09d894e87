#include "venn/access/command_rights.h"

#include "venn/access/rule_error.h"
#include "venn/engine/execution/left_out.h"

namespace venn::access {
namespace {

constexpr const char* kUnknownName = "Unknown command or category name in ACL";

// Those of the modules that ship with Redis.
constexpr auto kModuleCategories = std::to_array<std::string_view>(
    {"bloom", "cms", "cuckoo", "json", "search", "tdigest", "timeseries", "topk"});

}  // namespace

bool CommandRights::apply(std::string_view rule) {
  if (is_word(rule, "allcommands")) rule = "+@all";
  if (is_word(rule, "nocommands")) rule = "-@all";
  if (!rule.starts_with('+') && !rule.starts_with('-')) return false;
  const bool allows = rule[0] == '+';
  const std::string name = lowercase(rule.substr(1));
  if (!is_one_word(name)) throw RuleError(kUnknownName);
  if (name == "@all") {
    start_from(allows);
    return true;
  }
  name.starts_with('@') ? change_category(name.substr(1), allows) : change_command(name, allows);
  // It overrides whatever was said of the same name, or of its subcommands.
  changes_.erase(name);
  changes_.erase_starting_with(name + '|');
  changes_.add(name) = allows;
  return true;
}

void CommandRights::start_from(bool allows) {
  starts_from_all_ = allows;
  changes_.clear();
  is_allowed_.assign(is_allowed_.size(), allows);
  first_arguments_.clear();
}

void CommandRights::change_category(std::string_view name, bool allows) {
  const Categories category = category_named(name);
  if (category == 0 && std::ranges::count(kModuleCategories, name) == 0)
    throw RuleError(kUnknownName);
  for (const Command& command : table_->all()) {
    if ((command.categories & category) != 0) set(command, allows);
  }
}

void CommandRights::change_command(const std::string& name, bool allows) {
  if (const Command* command = table_->find(name)) {
    set(*command, allows);
    for (const Command* subcommand : command->subcommands) set(*subcommand, allows);
  } else if (!is_absent_command(name)) {
    if (!allows) throw RuleError(kUnknownName);
    add_first_argument(name);
  }
}

void CommandRights::add_first_argument(const std::string& name) {
  const size_t bar = name.rfind('|');
  if (bar == std::string::npos) throw RuleError(kUnknownName);
  const Command* command = table_->find(name.substr(0, bar));
  if (command == nullptr && is_absent_command(name.substr(0, bar))) return;
  if (command == nullptr) throw RuleError(kUnknownName);
  if (command->container != nullptr)
    throw RuleError("Allowing first-arg of a subcommand is not supported");
  if (bar + 1 == name.size()) throw RuleError();
  if (!command->subcommands.empty()) throw RuleError(kUnknownName);
  first_arguments_[command].insert(name.substr(bar + 1));
}

void CommandRights::set(const Command& command, bool allows) {
  is_allowed_[command.number] = allows;
  first_arguments_.erase(&command);
}

bool CommandRights::allow_first_argument(const Command& command, Texts request) const {
  const auto allowed = first_arguments_.find(&command);
  return allowed != first_arguments_.end() && request.size() > 1 &&
         allowed->second.contains(lowercase(request[1]));
}

Words CommandRights::rules() const {
  Words all{starts_from_all_ ? "+@all" : "-@all"};
  for (const auto& [name, allows] : changes_.in_order()) all.push_back((allows ? '+' : '-') + name);
  return all;
}

}  // namespace venn::access
