// Prints the pages of the manual that are made from the tables of commands and settings.

#include <algorithm>
#include <span>
#include <string>

#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/config/foreign_directives.h"
#include "venn/config/settings.h"
#include "venn/engine/execution/command_table.h"

namespace {

using namespace venn;

constexpr std::string_view kNotice =
    "<!-- Generated. To change it, edit the table in the source and build the target `docs`. -->";

std::string table_cell(std::string_view text) {
  std::string cell;
  for (const char c : text) {
    if (c == '|' || c == '*') cell += '\\';
    cell += c;
  }
  return cell;
}

void print_commands() {
  fmt::print(
      "{}\n\n# Commands\n\n{}", kNotice,
      "Replies and errors are Redis 8.8's, except as [compatibility](compatibility.md) says.\n"
      "`[x]` is optional, `x...` repeats, and `a | b` is a choice. Each command that has "
      "subcommands\n"
      "also has `HELP`.\n");
  const CommandTable table(families::all(), families::help);
  std::string_view group;
  for (const Command& command : table.all()) {
    if (command.own_name() == "help" ||
        (command.handler.run == nullptr && command.handler.start == nullptr))
      continue;
    if (group != command.group.name) {
      group = command.group.name;
      fmt::print("\n## {}{}\n\n| command | what it does |\n| --- | --- |\n",
                 uppercase(group.substr(0, 1)), group.substr(1));
    }
    std::string usage = uppercase(command.name);
    std::ranges::replace(usage, '|', ' ');
    if (!command.syntax.empty()) usage += ' ' + table_cell(command.syntax);
    fmt::print("| `{}` | {} |\n", usage, command.summary);
  }
}

std::string code_words(std::string_view words) {
  std::string text = "`";
  for (const char c : words) text += c == ' ' ? "`, `" : std::string(1, c);
  return text + '`';
}

void print_ignored_directives() {
  fmt::print(
      "\n## Directives without effect\n\n"
      "These directives of Redis and Valkey are accepted, and can do no harm.\n\n"
      "| why | directives |\n| --- | --- |\n");
  for (const IgnoredDirectives& row : ignored_directives()) {
    if (!row.quiet_values) fmt::print("| {} | {} |\n", row.reason, code_words(row.names));
  }
  fmt::print(
      "\nThese are accepted too. A value that asks for what Venn does not do is named in a "
      "warning,\nat start and on `CONFIG SET`.\n\n"
      "| directives | no warning for | what Venn does |\n| --- | --- | --- |\n");
  for (const IgnoredDirectives& row : ignored_directives()) {
    if (!row.quiet_values) continue;
    const std::string quiet = code_words(row.quiet_values->empty() ? R"("")" : *row.quiet_values);
    fmt::print("| {} | {} | {} |\n", code_words(row.names), quiet, row.reason);
  }
}

void print_settings() {
  fmt::print(
      "{}\n\n# Configuration\n\n{}", kNotice,
      "    venn-server [FILE] [--setting value]... [-]\n\n"
      "The file has redis.conf's form: one setting a line, in any letter case, with quotes, "
      "`include`\n"
      "and units such as `1gb`. Flags override the file, and the file overrides any flags in the\n"
      "environment variable `VENN_DEFAULTS`. A last `-` reads more of the file from standard "
      "input.\n"
      "`CONFIG SET` changes the settings marked live. `--help` also lists `--version`, "
      "`--test-memory`,\n"
      "`--check-system` and `--sentinel`.\n\n"
      "Redis's directives for features that Venn lacks are [accepted](#directives-without-effect). "
      "A "
      "typo\n"
      "stops the start.\n\n"
      "`user` and `rename-command` lines are described under [users](users.md).\n\n"
      "| setting | default | live | meaning |\n| --- | --- | --- | --- |\n");
  for (const Setting& setting : settings()) {
    const std::string value = setting.get(Config());
    const std::string_view live = setting.access == Access::kProtected ? "if enabled" : "yes";
    fmt::print("| `{}` | {} | {} | {}{} |\n", setting.name, value.empty() ? "" : '`' + value + '`',
               setting.access == Access::kAtStart ? "" : live, table_cell(setting.summary),
               setting.old_name.empty() ? "" : fmt::format(" Also `{}`.", setting.old_name));
  }
  print_ignored_directives();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view page = argc == 2 ? argv[1] : "";
  if (page != "commands" && page != "configuration")
    throw std::invalid_argument("usage: venn-manual commands|configuration");
  page == "commands" ? print_commands() : print_settings();
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
