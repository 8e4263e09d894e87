#include "venn/config/foreign_directives.h"

#include <algorithm>

#include <fmt/format.h>

namespace venn {
namespace {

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

}  // namespace

bool is_foreign_directive(std::string_view name) { return find_ignored(name) != nullptr; }

bool ignore_directive(Config& config, std::string_view name, Texts words) {
  if (!is_foreign_directive(name)) return false;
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
