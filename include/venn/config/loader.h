#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "venn/config/config.h"
#include "venn/config/invocation.h"
#include "venn/config/settings.h"
#include "venn/core/text.h"

namespace venn {

// Returns a file's contents, or throws ConfigError.
using ReadFile = std::function<std::string(const std::string& path)>;
std::string read_config_file(const std::string& path);

// Builds a Config from redis.conf-style text and flags. A ConfigError names the file and line or
// the flag, and the directive, but never its value, which may be a password.
class ConfigLoader {
 public:
  static constexpr size_t kMaxIncludeDepth = 16;
  static constexpr size_t kMaxFiles = 1024;

  explicit ConfigLoader(ReadFile read_file = read_config_file, Config initial = {})
      : read_file_(std::move(read_file)), config_(std::move(initial)) {}

  void load(const Invocation& invocation);
  // Takes only an optional file and settings.
  void load_arguments(Texts words);
  void load_file(const std::string& path);
  void load_text(std::string_view contents, const std::string& path);

  const Config& config() const { return config_; }
  // The settings that any included file has stated, overridden since or not.
  const std::set<std::string_view>& stated_by_includes() const { return stated_by_includes_; }

 private:
  void apply(Texts directive, Directive origin);
  void note_origin(const Setting& setting);
  void include(const std::string& pattern);

  ReadFile read_file_;
  Config config_;
  std::vector<SavePoint> save_points_;  // save lines add up, within one source
  std::set<std::string_view> stated_by_includes_;
  size_t depth_ = 0;  // of includes
  size_t files_ = 0;
};

bool is_comment(std::string_view line);

// Calls `visit` with each line, without its line feed.
void for_each_line(std::string_view text, const std::function<void(std::string_view)>& visit);

}  // namespace venn
