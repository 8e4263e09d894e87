#pragma once

#include <map>
#include <string>
#include <vector>

#include "venn/config/loader.h"
#include "venn/config/settings.h"

namespace venn::test {

// Contents by path.
using Files = std::map<std::string, std::string>;

inline ReadFile reader_of(const Files& files) {
  return [files](const std::string& path) {
    if (!files.contains(path)) throw ConfigError("no such file");
    return files.at(path);
  };
}

inline Config load_config(const std::vector<std::string_view>& arguments, const Files& files = {}) {
  ConfigLoader loader(reader_of(files));
  loader.load_arguments(arguments);
  return loader.config();
}

inline Config load_text(const std::string& text, Files included = {}) {
  included["venn.conf"] = text;
  return load_config({"venn.conf"}, included);
}

// The settings that differ, as "name=value;" with the values of `config`.
inline std::string differences(const Config& config, const Config& base = {}) {
  std::string found;
  for (const Setting& setting : settings()) {
    if (setting.codec.format(config) != setting.codec.format(base))
      found += std::string(setting.name) + '=' + setting.get(config) + ';';
  }
  return found;
}

}  // namespace venn::test
