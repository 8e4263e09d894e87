#include "venn/config/invocation.h"

#include <algorithm>
#include <ranges>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "venn/config/foreign_directives.h"
#include "venn/config/settings.h"
#include "venn/resp/words.h"

namespace venn {
namespace {

// Redis's values may look like CLI11's own syntax, as "-::*", "[a,b]" and "" do. So each value
// reaches CLI11 behind this mark.
constexpr char kValueMark = '=';

[[noreturn]] void refuse_arguments(std::string_view cause) {
  throw ConfigError(fmt::format("command line: {}", cause));
}

[[noreturn]] void refuse_stray_word() {
  refuse_arguments("expected an optional config file, then flags such as --port 6379");
}

// "--name words" splits like a line of the file, and "--name=value" takes the value as it stands.
Words split_flag(std::string_view flag) {
  std::string text(flag.substr(2));
  const size_t name_end = text.find_first_of(" =");
  if (name_end != std::string::npos && text[name_end] == '=')
    return {text.substr(0, name_end), text.substr(name_end + 1)};
  std::vector<std::string_view> words;
  if (!split_words(text, words)) refuse_arguments("unbalanced quotes");
  if (words.empty()) refuse_stray_word();
  return {words.begin(), words.end()};
}

bool takes_one_word(std::string_view name) {
  const Setting* setting = find_setting(name);
  return setting != nullptr && !setting->codec.is_list;
}

// Respells the arguments as CLI11 takes them: a flag or a value in each, and flags in lowercase.
Words respell(Texts arguments) {
  Words tokens;
  bool needs_value = false;  // and so takes even an argument that looks like a flag
  for (const std::string_view& argument : arguments) {
    const bool is_first = &argument == &arguments.front();
    const bool is_last = &argument == &arguments.back();
    const bool may_be_flag = !std::exchange(needs_value, false);
    if (may_be_flag && argument.starts_with("--")) {
      const Words words = split_flag(argument);
      if (words[0].empty()) refuse_stray_word();
      tokens.push_back("--" + lowercase(words[0]));
      for (const std::string& word : words | std::views::drop(1))
        tokens.push_back(kValueMark + word);
      needs_value = words.size() == 1 && takes_one_word(words[0]);
    } else if (may_be_flag && argument == "-" && (is_first || is_last)) {
      tokens.emplace_back("--stdin");
    } else if (is_first && (argument == "-h" || argument == "-v")) {
      tokens.emplace_back(argument);
    } else {
      tokens.push_back(kValueMark + std::string(argument));
    }
  }
  return tokens;
}

// CLI11 gives a flag without values one result that is empty.
Words unmarked(const CLI::results_t& results) {
  Words values;
  for (const std::string& result : results) {
    if (!result.empty()) values.push_back(result.substr(1));
  }
  return values;
}

class CommandLine {
 public:
  CommandLine() {
    using enum Invocation::Task;
    app_.set_help_flag();
    app_.allow_extras();
    app_.add_option_function<std::string>(
        "file", [this](const std::string& path) { invocation_.file = path.substr(1); },
        "A config file in redis.conf's form, before any flag. Flags override it.");
    app_.add_flag(
        "--stdin", invocation_.reads_standard_input,
        "Also spelled -, first or last. Read settings from standard input, after the file.");
    add_task("-h,--help", kShowHelp, "Print this help.");
    add_task("-v,--version", kShowVersion, "Print Venn's version, and Redis's that it answers as.");
    add_task("--check-system", kCheckSystem, "Check the kernel's settings for a server.");
    add_task("--sentinel", kSentinel, "Run redis-sentinel, from the PATH, with these arguments.");
    add_values("--test-memory", "Test that many megabytes of this machine's memory.",
               [this](const Words& values) { ask_for_memory_test(values); })
        ->option_text("MEGABYTES");
  }
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  Invocation parse(Words tokens) {
    // Of hundreds of directives only those in use become options, which keeps the start quick.
    for (const std::string& token : tokens) {
      if (token.starts_with("--") && is_directive(token.substr(2)) &&
          app_.get_option_no_throw(token) == nullptr) {
        add_directive(token.substr(2), "");
      }
    }
    std::ranges::reverse(tokens);
    try {
      app_.parse(std::move(tokens));
    } catch (const CLI::ParseError&) {  // whose text may show a value
      refuse_stray_word();
    }
    if (invocation_.task == Invocation::Task::kServe) refuse_extras();
    return invocation_;
  }

  std::string help() {
    for (const Setting& setting : settings()) {
      add_directive(std::string(setting.name), std::string(setting.summary))
          ->option_text('[' + setting.get(Config()) + ']')
          ->group("Settings, with their defaults");
    }
    app_.get_formatter()->column_width(42);
    return app_.help();
  }

 private:
  static bool is_directive(const std::string& name) {
    return find_setting(name) != nullptr || is_repeatable_directive(name) ||
           is_foreign_directive(name);
  }

  void add_task(const std::string& names, Invocation::Task task, const std::string& summary) {
    app_.add_flag_callback(names, [this, task] { invocation_.task = task; }, summary);
  }

  // `take` is called for each use of the flag, in the order of the command line.
  CLI::Option* add_values(const std::string& flag, const std::string& summary,
                          const std::function<void(const Words&)>& take) {
    const auto callback = [take](const CLI::results_t& results) {
      take(unmarked(results));
      return true;
    };
    return app_.add_option(flag, CLI::callback_t(callback), summary)
        ->expected(0, -1)
        ->allow_extra_args()
        ->trigger_on_parse();
  }

  CLI::Option* add_directive(const std::string& name, const std::string& summary) {
    return add_values("--" + name, summary, [this, name](const Words& values) {
      Words& directive = invocation_.directives.emplace_back(Words{name});
      directive.insert(directive.end(), values.begin(), values.end());
    });
  }

  void ask_for_memory_test(const Words& values) {
    const auto megabytes = values.size() == 1 ? parse_integer(values[0]) : std::nullopt;
    if (!megabytes || *megabytes < 1 || *megabytes > INT32_MAX)
      refuse_arguments("--test-memory takes a number of megabytes, such as 4096");
    invocation_.task = Invocation::Task::kTestMemory;
    invocation_.megabytes_to_test = *megabytes;
  }

  void refuse_extras() const {
    const Words extras = app_.remaining();
    if (extras.empty()) return;
    if (!extras[0].starts_with("--")) refuse_stray_word();
    // Cut where a value may have been joined to the name by mistake.
    const std::string name = extras[0].substr(2);
    refuse_arguments(quote(name.substr(0, name.find_first_of("=:"))) + ": unknown directive");
  }

  CLI::App app_{"Venn, an in-memory set server that speaks Redis's protocol.", "venn-server"};
  Invocation invocation_;
};

}  // namespace

Invocation parse_arguments(Texts words) {
  if (words.empty()) return {};
  return CommandLine().parse(respell(words));
}

std::string help_text() { return CommandLine().help(); }

}  // namespace venn
