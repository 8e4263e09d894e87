#include "venn/server/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "venn/config/loader.h"
#include "venn/config/settings.h"
#include "venn/resp/words.h"

namespace venn {
namespace {

// The flags themselves are read by ConfigLoader: Redis's forms of them are config-file lines.
std::string help_text() {
  CLI::App app("Venn, an in-memory set server that speaks Redis's protocol.", "venn-server");
  app.get_formatter()->column_width(42);
  app.set_version_flag("-v,--version", VENN_VERSION);
  app.add_option("file", "A config file in redis.conf's form, before any flag. Flags override it.");
  for (const Setting& setting : settings()) {
    app.add_option("--" + std::string(setting.name), CLI::callback_t(),
                   std::string(setting.summary))
        ->option_text('[' + setting.get(Config()) + ']')
        ->group("Settings, with their defaults");
  }
  return app.help();
}

}  // namespace

std::optional<std::string> answer_without_serving(Texts arguments) {
  const auto asks = [&](std::string_view flag, std::string_view letter) {
    return std::ranges::count(arguments, flag) > 0 ||
           (!arguments.empty() && arguments[0] == letter);
  };
  if (asks("--help", "-h")) return help_text();
  if (asks("--version", "-v")) return "venn-server " VENN_VERSION "\n";
  return {};
}

Config load_config(std::string defaults, Texts arguments) {
  std::vector<std::string_view> default_flags;
  if (!split_words(defaults, default_flags)) throw ConfigError("VENN_DEFAULTS: unbalanced quotes");
  ConfigLoader loader;
  loader.load_arguments(default_flags);
  const Config preset = loader.config();
  loader.load_arguments(arguments);
  Config config = loader.config();
  for (const Setting& setting : settings()) {
    if (setting.get(preset) != setting.get(Config()))
      config.preset.emplace(setting.name, setting.get(preset));
  }
  check_together(config);
  return config;
}

}  // namespace venn
