#include "venn/config/loader.h"

#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include <fmt/format.h>
#include <glob.h>

#include "venn/config/foreign_directives.h"
#include "venn/resp/words.h"

namespace venn {

bool is_comment(std::string_view line) {
  const size_t first = line.find_first_not_of(" \t");
  return first != std::string_view::npos && line[first] == '#';
}

std::string read_config_file(const std::string& path) {
  const std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  const int cause = file ? EISDIR : errno;
  if (!file || (path != "-" && std::filesystem::is_directory(path))) {
    throw ConfigError(
        fmt::format("cannot read {}: {}", quote(path), std::generic_category().message(cause)));
  }
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

void for_each_line(std::string_view text, const std::function<void(std::string_view)>& visit) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of("\r\n"), text.size());
    visit(text.substr(0, length));
    text.remove_prefix(
        std::min(text.size(), length + (text.substr(length).starts_with("\r\n") ? 2 : 1)));
  }
}

void ConfigLoader::load(const Invocation& invocation) {
  if (invocation.file) {
    load_file(*invocation.file);
    config_.file = std::filesystem::absolute(*invocation.file);
  }
  config_.flagged.clear();
  if (invocation.reads_standard_input) load_file("-");
  save_points_.clear();
  for (const Words& directive : invocation.directives)
    apply(std::vector<std::string_view>(directive.begin(), directive.end()), {{}, "command line"});
}

void ConfigLoader::load_arguments(Texts words) {
  const Invocation invocation = parse_arguments(words);
  if (invocation.task != Invocation::Task::kServe) throw ConfigError("expected only settings");
  load(invocation);
}

void ConfigLoader::load_file(const std::string& path) {
  if (depth_ == kMaxIncludeDepth || ++files_ > kMaxFiles) {
    throw ConfigError(fmt::format("includes go more than {} deep, or to more than {} files",
                                  kMaxIncludeDepth, kMaxFiles));
  }
  load_text(read_file_(path), path);
}

void ConfigLoader::load_text(std::string_view contents, const std::string& path) {
  size_t number = 0;
  for_each_line(contents, [&](std::string_view text) {
    ++number;
    if (is_comment(text)) return;
    const std::string place = fmt::format("{}:{}", path, number);
    if (text.find('\0') != std::string_view::npos)
      throw ConfigError(place + ": the file is not UTF-8 text");
    std::string line(text);
    std::vector<std::string_view> directive;
    if (!split_words(line, directive)) throw ConfigError(place + ": unbalanced quotes");
    if (!directive.empty()) apply(directive, {{}, path, number});
  });
}

void ConfigLoader::apply(Texts directive, Directive origin) {
  const std::string name = lowercase(directive[0]);
  const Texts words = directive.subspan(1);
  origin.words.assign(words.begin(), words.end());
  origin.is_included = depth_ > 0;
  const Setting* setting = find_setting(name);
  try {
    if (setting != nullptr) {
      setting->set(config_, words);
    } else if (name == "include") {
      ++depth_;
      include(std::string(only_word(words)));
      --depth_;
    } else if (name == "user") {
      if (words.empty()) throw ConfigError("wrong number of arguments");
      config_.users.push_back(origin);
    } else if (name == "rename-command") {
      if (words.size() != 2) throw ConfigError("wrong number of arguments");
      config_.renames.push_back(origin);
    } else if (!ignore_directive(config_, name, words)) {
      throw ConfigError("unknown directive");
    }
  } catch (const ConfigError& error) {
    // Cut where a value may have been joined to the name by mistake.
    throw ConfigError(fmt::format("{}: {}: {}", origin.place(),
                                  quote(name.substr(0, name.find_first_of("=:>"))), error.what()));
  }
  if (name == "save") {
    if (config_.save.empty()) save_points_.clear();
    save_points_.insert(save_points_.end(), config_.save.begin(), config_.save.end());
    config_.save = save_points_;
  }
  if (setting != nullptr) note_origin(*setting);
}

void ConfigLoader::note_origin(const Setting& setting) {
  config_.flagged.emplace(setting.name);  // until the file has been read
  if (depth_ == 0) {
    config_.included.erase(std::string(setting.name));
    return;
  }
  config_.included[std::string(setting.name)] = setting.get(config_);
  stated_by_includes_.insert(setting.name);
}

// As in Redis, a relative path starts from the `dir` set so far, and a pattern may match nothing.
void ConfigLoader::include(const std::string& pattern) {
  const std::string path =
      (std::filesystem::path(config_.start_folder) / config_.dir / pattern).lexically_normal();
  if (pattern.find_first_of("*?[") == std::string::npos) {
    load_file(path);
    return;
  }
  glob_t matches{};
  const std::unique_ptr<glob_t, decltype(&globfree)> release(&matches, globfree);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): one thread reads settings
  glob(path.c_str(), 0, nullptr, &matches);
  for (const char* match : std::span(matches.gl_pathv, matches.gl_pathc)) load_file(match);
}

}  // namespace venn
