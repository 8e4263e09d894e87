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
    {"cluster-enabled", "no", "Venn has no cluster mode"},
});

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
