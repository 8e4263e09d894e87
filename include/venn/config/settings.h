#pragma once

#include <span>
#include <string>
#include <string_view>

#include "venn/config/codec.h"

namespace venn {

// Whether CONFIG SET may change a setting.
enum class Access : uint8_t { kLive, kAtStart, kProtected };

// One row of the table that the file, the flags, --help, CONFIG and the manual all read.
struct Setting {
  std::string_view name;
  Access access;
  Codec codec;
  std::string_view summary;
  std::string_view old_name = {};

  // The value as CONFIG GET shows it.
  std::string get(const Config& config) const;
  // A list may come as several words, or as one that holds them all. Throws ConfigError.
  void set(Config& config, Texts words) const;
};

std::span<const Setting> settings();
// The part of those that concerns TLS. Their names begin with `kTlsPrefix`.
std::vector<Setting> tls_settings();
inline constexpr std::string_view kTlsPrefix = "tls-";
// In any letter case. Null if there is none.
const Setting* find_setting(std::string_view name);
// Whether it is a directive of Venn's that is no setting: each use of it adds something.
inline bool is_repeatable_directive(std::string_view name) {
  return name == "include" || name == "user" || name == "rename-command";
}
// Throws ConfigError if settings that are each valid conflict.
void check_together(const Config& config);

}  // namespace venn
