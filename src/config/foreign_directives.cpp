#include "venn/config/foreign_directives.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace venn {
namespace {

struct Hazard {
  std::string_view name;
  std::string_view value_when_off;
  std::string_view cause;
};

constexpr auto kHazards = std::to_array<Hazard>({
    {"aclfile", "", "Venn has no ACL users; use requirepass"},
    {"user", "",
     "Venn has no ACL users; use requirepass, and delete the \"user default\" line that Redis's "
     "CONFIG REWRITE adds beside it"},
    {"shutdown-on-sigint", "default", "Venn saves on a signal if, and only if, it has save points"},
    {"shutdown-on-sigterm", "default",
     "Venn saves on a signal if, and only if, it has save points"},
    {"rename-command", "", "Venn cannot rename or disable commands"},
    {"unixsocketgroup", "", "Venn leaves the socket in its own group; run it in that group"},
    {"primaryauth", "", "Venn calls this masterauth"},
    {"primaryuser", "", "Venn calls this masteruser"},
    {"cluster-enabled", "no", "Venn has no cluster mode"},
});

// Redis's CONFIG REWRITE adds such a line to every file. It grants what Venn grants anyway.
bool is_unrestricted_default_user(Texts words) {
  constexpr auto kGrants = std::to_array<std::string_view>(
      {"on", "nopass", "~*", "&*", "+@all", "sanitize-payload", "alldbs"});
  const auto has = [&](std::string_view word) {
    return std::ranges::find(words, word) != words.end();
  };
  const auto is_grant = [&](std::string_view word) {
    return std::ranges::find(kGrants, word) != kGrants.end();
  };
  return !words.empty() && words[0] == "default" &&
         std::ranges::all_of(words.subspan(1), is_grant) && has("on") && has("nopass") &&
         has("~*") && has("+@all");
}

bool lists(std::string_view words, std::string_view word) {
  for (size_t start = 0; start < words.size();) {
    const size_t end = std::min(words.find(' ', start), words.size());
    if (words.substr(start, end - start) == word) return true;
    start = end + 1;
  }
  return false;
}

const IgnoredDirectives* find_ignored(std::string_view name) {
  for (const IgnoredDirectives& row : ignored_directives()) {
    if (lists(row.names, name)) return &row;
  }
  return nullptr;
}

void refuse_hazard(std::string_view name, Texts words) {
  const auto* const hazard = std::ranges::find(kHazards, name, &Hazard::name);
  if (hazard == kHazards.end()) return;
  if (name == "user" && is_unrestricted_default_user(words)) return;
  if (words.size() == 1 && is_word(words[0], hazard->value_when_off)) return;
  throw ConfigError(std::string(hazard->cause));
}

}  // namespace

bool is_foreign_directive(std::string_view name) {
  return std::ranges::count(kHazards, name, &Hazard::name) != 0 || find_ignored(name) != nullptr;
}

bool ignore_directive(Config& config, std::string_view name, Texts words) {
  if (!is_foreign_directive(name)) return false;
  refuse_hazard(name, words);
  config.ignored[std::string(name)] = fmt::format("{}", fmt::join(words, " "));
  return true;
}

void warn_of_ignored_directives(const Config& config, const Config& before, Log& log) {
  for (const auto& [name, value] : config.ignored) {
    const IgnoredDirectives* row = find_ignored(name);
    if (row == nullptr || !row->quiet_values) continue;
    if (value.empty() || lists(*row->quiet_values, lowercase(value))) continue;
    const auto earlier = before.ignored.find(name);
    if (earlier != before.ignored.end() && earlier->second == value) continue;
    log.warning(fmt::format("{} has no effect. {}", name, row->reason));
  }
}

}  // namespace venn
