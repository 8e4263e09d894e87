#include "venn/config/loader.h"

#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include <fmt/format.h>
#include <glob.h>

#include "venn/config/foreign_directives.h"
#include "venn/config/settings.h"
#include "venn/resp/words.h"

namespace venn {
namespace {

bool is_flag(std::string_view argument) { return argument.starts_with("--"); }

// "--name words" splits like a line of the file, and "--name=value" takes the value as it stands.
std::vector<std::string_view> split_flag(std::string& flag) {
  const std::string_view text = flag;
  const size_t name_end = text.find_first_of(" =");
  if (is_flag(text) && name_end != std::string_view::npos && text[name_end] == '=')
    return {text.substr(2, name_end - 2), text.substr(name_end + 1)};
  std::vector<std::string_view> words;
  if (is_flag(text) && !split_words(std::span(flag).subspan(2), words))
    throw ConfigError("command line: unbalanced quotes");
  if (words.empty()) {
    throw ConfigError(
        "command line: expected an optional config file, then flags such as --port 6379");
  }
  return words;
}

bool is_comment(std::string_view line) {
  const size_t first = line.find_first_not_of(" \t");
  return first != std::string_view::npos && line[first] == '#';
}

}  // namespace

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

void ConfigLoader::load_arguments(Texts arguments) {
  if (!arguments.empty() && !is_flag(arguments[0])) {
    const std::string path(arguments[0]);
    load_file(path);
    if (path != "-") config_.file = std::filesystem::absolute(path);
    arguments = arguments.subspan(1);
  }
  save_points_.clear();
  while (!arguments.empty()) {
    std::string flag(arguments[0]);
    std::vector<std::string_view> directive = split_flag(flag);
    // A setting that takes one word takes the next argument, even one that looks like a flag.
    const Setting* setting = find_setting(directive[0]);
    const bool needs_word = setting != nullptr && !setting->codec.is_list;
    for (arguments = arguments.subspan(1); !arguments.empty(); arguments = arguments.subspan(1)) {
      if (is_flag(arguments[0]) && (!needs_word || directive.size() > 1)) break;
      directive.push_back(arguments[0]);
    }
    apply(directive, "command line");
  }
}

void ConfigLoader::load_file(const std::string& path) {
  if (depth_ == kMaxIncludeDepth || ++files_ > kMaxFiles) {
    throw ConfigError(fmt::format("includes go more than {} deep, or to more than {} files",
                                  kMaxIncludeDepth, kMaxFiles));
  }
  ++depth_;
  size_t number = 0;
  for_each_line(read_file_(path), [&](std::string_view text) {
    ++number;
    if (is_comment(text)) return;
    const std::string place = fmt::format("{}:{}", path, number);
    if (text.find('\0') != std::string_view::npos)
      throw ConfigError(place + ": the file is not UTF-8 text");
    std::string line(text);
    std::vector<std::string_view> directive;
    if (!split_words(line, directive)) throw ConfigError(place + ": unbalanced quotes");
    if (!directive.empty()) apply(directive, place);
  });
  --depth_;
}

void ConfigLoader::apply(Texts directive, const std::string& place) {
  const std::string name = lowercase(directive[0]);
  const Texts words = directive.subspan(1);
  try {
    if (const Setting* setting = find_setting(name)) {
      setting->set(config_, words);
    } else if (name == "include") {
      include(std::string(only_word(words)));
    } else if (is_ignorable_directive(name, words)) {
      config_.ignored[name] =
          name.ends_with("-pass") ? "" : fmt::format("{}", fmt::join(words, " "));
    } else {
      throw ConfigError("unknown directive");
    }
  } catch (const ConfigError& error) {
    // Cut where a value may have been joined to the name by mistake.
    throw ConfigError(fmt::format("{}: {}: {}", place,
                                  quote(name.substr(0, name.find_first_of("=:"))), error.what()));
  }
  if (name == "save") {
    if (config_.save.empty()) save_points_.clear();
    save_points_.insert(save_points_.end(), config_.save.begin(), config_.save.end());
    config_.save = save_points_;
  }
}

// As in Redis, a relative path starts from the `dir` set so far, and a pattern may match nothing.
void ConfigLoader::include(const std::string& pattern) {
  const std::string path = (std::filesystem::path(config_.dir) / pattern).lexically_normal();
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
