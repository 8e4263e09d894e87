#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/commands/server/syntax.h"
#include "venn/commands/with_parts.h"
#include "venn/core/glob.h"

namespace venn::families {
namespace {

using Labels = std::vector<std::string>;

void write_labels(Reply& reply, const Labels& labels) {
  reply.set(labels.size());
  for (const std::string& label : labels) reply.status(label);
}

Labels flag_names(const Command& command) {
  constexpr auto kNames =
      std::to_array<std::pair<unsigned, const char*>>({{kWrite, "write"},
                                                       {kRead, "readonly"},
                                                       {kGrows, "denyoom"},
                                                       {kAdmin, "admin"},
                                                       {kNoScript, "noscript"},
                                                       {kWhileLoading, "loading"},
                                                       {kStale, "stale"},
                                                       {kFast, "fast"},
                                                       {kNoAuth, "no_auth"},
                                                       {kNoMulti, "no_multi"}});
  Labels names;
  for (const auto& [flag, name] : kNames) {
    if (command.has(flag)) names.emplace_back(name);
  }
  if (command.keys.count_at != 0 || command.keys.find != nullptr) names.emplace_back("movablekeys");
  return names;
}

void write_search(Reply& reply, std::string_view role, std::string_view type,
                  std::initializer_list<std::pair<std::string_view, int>> spec) {
  reply.bulk(role);
  reply.map(2);
  reply.field("type", type);
  reply.bulk("spec");
  reply.map(spec.size());
  for (const auto& [name, number] : spec) reply.field(name, number);
}

// Cluster clients find a shard channel's node as they would a key's.
KeyPositions shown_positions(const Command& command) {
  if (command.keys.routing != Routing::kByChannels) return command.keys;
  return command.has(kChannelAt1) ? kOneKey : kEveryKey;
}

void begin_key_spec(Reply& reply, const Command& command, size_t key_index, int position) {
  Labels flags = key_use::names(command.use_of_key(key_index));
  if (command.keys.find_use != nullptr) flags.emplace_back("variable_flags");
  if (command.keys.routing == Routing::kByChannels) flags = {"not_key"};
  reply.map(3);
  reply.bulk("flags");
  write_labels(reply, flags);
  write_search(reply, "begin_search", "index", {{"index", position}});
}

void write_range_spec(Reply& reply, const Command& command, size_t key_index, int first, int last) {
  begin_key_spec(reply, command, key_index, first);
  const int step = shown_positions(command).step;
  write_search(reply, "find_keys", "range",
               {{"lastkey", last < 0 ? last : last - first}, {"keystep", step}, {"limit", 0}});
}

void write_key_specs(Reply& reply, const Command& command) {
  const KeyPositions keys = shown_positions(command);
  const bool has_range = keys.first != 0;
  const bool is_first_apart =
      keys.last != keys.first && command.use_of_key(0) != command.use_of_key(1);
  reply.set((has_range ? 1U : 0U) + (is_first_apart ? 1U : 0U) + (keys.count_at != 0 ? 1U : 0U));
  if (has_range)
    write_range_spec(reply, command, 0, keys.first, is_first_apart ? keys.first : keys.last);
  if (is_first_apart) write_range_spec(reply, command, 1, keys.first + keys.step, keys.last);
  if (keys.count_at != 0) {
    begin_key_spec(reply, command, has_range ? 1 : 0, keys.count_at);
    write_search(reply, "find_keys", "keynum",
                 {{"keynumidx", 0}, {"firstkey", 1}, {"keystep", keys.counted_step}});
  }
}

void write_command_info(Reply& reply, const Command& command) {
  reply.array(10);
  reply.field(command.name, command.arity);
  write_labels(reply, flag_names(command));
  const KeyPositions keys = shown_positions(command);
  for (const int position : {keys.first, keys.last, keys.step}) reply.integer(position);
  write_labels(reply, command.category_names());
  write_labels(reply, {});  // tips, which are for cluster proxies
  write_key_specs(reply, command);
  reply.array(command.subcommands.size());
  for (const Command* subcommand : command.subcommands) write_command_info(reply, *subcommand);
}

void write_arguments(Reply& reply, const std::vector<SyntaxNode>& arguments) {
  reply.bulk("arguments");
  reply.array(arguments.size());
  for (const SyntaxNode& node : arguments) {
    Labels flags;
    if (node.is_optional) flags.emplace_back("optional");
    if (node.is_repeated) flags.emplace_back("multiple");
    if (node.repeats_token) flags.emplace_back("multiple_token");
    reply.map(3 + (node.token.empty() ? 0U : 1U) + (flags.empty() ? 0U : 1U));
    reply.field("name", lowercase(node.name));
    reply.field("type", node.type());
    if (!node.token.empty()) reply.field("token", node.token);
    if (!flags.empty()) {
      reply.bulk("flags");
      write_labels(reply, flags);
    }
    node.children.empty() ? reply.field("display_text", lowercase(node.name))
                          : write_arguments(reply, node.children);
  }
}

void write_docs(Reply& reply, const Command& command) {
  reply.bulk(command.name);
  reply.map(3 + (command.syntax.empty() ? 0U : 1U) + (command.subcommands.empty() ? 0U : 1U));
  reply.field("summary", command.summary);
  reply.field("since", "1.0.0");  // redis-cli prints this field without checking that it is there
  reply.field("group", command.group.name);
  if (!command.syntax.empty()) write_arguments(reply, parse_syntax(command.syntax));
  if (command.subcommands.empty()) return;
  reply.bulk("subcommands");
  reply.map(command.subcommands.size());
  for (const Command* subcommand : command.subcommands) write_docs(reply, *subcommand);
}

bool is_offered(const Command& command, const CommandTable& table) {
  const Command& outermost = command.container == nullptr ? command : *command.container;
  return !table.renames().is_disabled(outermost.name);
}

// Those that the arguments name, with null for an unknown one; or else all but the subcommands.
std::vector<const Command*> take_commands(Call& call, const CommandTable& table) {
  std::vector<const Command*> commands;
  for (const std::string_view name : call.args.rest()) {
    const Command* command = table.find(name);
    commands.push_back(command != nullptr && is_offered(*command, table) ? command : nullptr);
  }
  if (!commands.empty()) return commands;
  for (const Command& command : table.all()) {
    if (command.container == nullptr && is_offered(command, table)) commands.push_back(&command);
  }
  return commands;
}

void command_info(Call& call, const CommandTable& table) {
  const auto commands = take_commands(call, table);
  call.reply.array(commands.size());
  for (const Command* command : commands)
    command == nullptr ? call.reply.null() : write_command_info(call.reply, *command);
}

void command_docs(Call& call, const CommandTable& table) {
  auto commands = take_commands(call, table);
  std::erase(commands, nullptr);
  call.reply.map(commands.size());
  for (const Command* command : commands) write_docs(call.reply, *command);
}

void command_count(Call& call, const CommandTable& table) {
  call.reply.integer(take_commands(call, table).size());
}

void command_list(Call& call, const CommandTable& table) {
  std::string filter = "pattern";
  std::string wanted = "*";
  if (call.args.accept("filterby")) {
    filter = lowercase(call.args.next());
    wanted = lowercase(call.args.next());
  }
  call.args.expect_end();
  if (filter != "pattern" && filter != "aclcat" && filter != "module")
    throw CommandError(errors::kSyntax);
  std::vector<std::string_view> names;
  for (const Command& command : table.all()) {
    if (!is_offered(command, table)) continue;
    if ((filter == "pattern" && glob_matches(wanted, command.name)) ||
        (filter == "aclcat" && (command.categories & category_named(wanted)) != 0)) {
      names.push_back(command.name);
    }
  }
  call.reply.bulks(names);
}

std::pair<const Command&, Keys> command_and_keys(Texts request, const CommandTable& table) {
  Keys spare;
  const Command* command = table.request_from(request, Sender::kClient, spare).command;
  if (command == nullptr || command->has(kUnlisted))
    throw CommandError("ERR Invalid command specified");
  if (command->keys.first == 0 && command->keys.count_at == 0)
    throw CommandError("ERR The command has no key arguments");
  if (!command->accepts(request.size()))
    throw CommandError("ERR Invalid number of arguments specified for command");
  Keys keys = command->keys.all(request);
  if (keys.empty() && !command->has(kRunsScript))
    throw CommandError("ERR Invalid arguments specified for command");
  return {*command, std::move(keys)};
}

// The request that is asked about may hold a password.
bool follows_described_command(Texts /*request*/, size_t at) { return at > 2; }

void command_getkeys(Call& call, const CommandTable& table) {
  call.reply.bulks(command_and_keys(call.args.rest(), table).second);
}

void command_getkeysandflags(Call& call, const CommandTable& table) {
  const Texts request = call.args.rest();
  const auto [command, keys] = command_and_keys(request, table);
  call.reply.array(keys.size());
  size_t index = 0;
  for (const std::string_view key : keys) {
    call.reply.array(2);
    call.reply.bulk(key);
    write_labels(call.reply, key_use::names(command.use_of_key(index++, request)));
  }
}

}  // namespace

void help(Call& call) {
  const Command& container = *call.command.container;
  call.reply.array(1 + (2 * container.subcommands.size()));
  call.reply.status(uppercase(container.name) +
                    " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
  for (const Command* subcommand : container.subcommands) {
    call.reply.status(fmt::format("{}{}{}", uppercase(subcommand->own_name()),
                                  subcommand->syntax.empty() ? "" : " ", subcommand->syntax));
    call.reply.status(fmt::format("    {}", subcommand->summary));
  }
}

Rows introspection() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"command", -1, kStale | kWhileLoading, kNoKeys, with_parts<command_info>, "",
       "Describes every command.", "+@connection"},
      {"command|count", 2, kStale | kWhileLoading, kNoKeys, with_parts<command_count>, "",
       "Counts the commands.", "+@connection"},
      {"command|info", -2, kStale | kWhileLoading, kNoKeys, with_parts<command_info>, "[name...]",
       "Gives commands' arity, flags and key positions.", "+@connection"},
      {"command|docs", -2, kStale | kWhileLoading, kNoKeys, with_parts<command_docs>, "[name...]",
       "Gives commands' summary and syntax.", "+@connection"},
      {"command|list", -2, kStale | kWhileLoading, kNoKeys, with_parts<command_list>,
       "[FILTERBY (MODULE name | ACLCAT category | PATTERN pattern)]", "Lists the commands' names.",
       "+@connection"},
      {"command|getkeys", -3, kStale | kWhileLoading, kNoKeys, with_parts<command_getkeys>,
       "command [argument...]", "Lists the keys in a request.", "+@connection",
       follows_described_command},
      {"command|getkeysandflags", -3, kStale | kWhileLoading, kNoKeys,
       with_parts<command_getkeysandflags>, "command [argument...]",
       "Lists the keys in a request, and what it may do to each.", "+@connection",
       follows_described_command},
  });
  return kRows;
}

}  // namespace venn::families
