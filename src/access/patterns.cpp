#include "venn/access/patterns.h"

#include "venn/access/rule_error.h"
#include "venn/core/glob.h"
#include "venn/engine/execution/key_use.h"

namespace venn::access {
namespace {

constexpr unsigned kMayRead = 1;
constexpr unsigned kMayWrite = 2;

// From what precedes the ~, such as "%R".
unsigned parse_key_rights(std::string_view prefix) {
  if (prefix.empty() || is_word(prefix, "%rw") || is_word(prefix, "%wr"))
    return kMayRead | kMayWrite;
  if (is_word(prefix, "%r")) return kMayRead;
  if (is_word(prefix, "%w")) return kMayWrite;
  throw RuleError();
}

unsigned rights_needed_for(unsigned use) {
  using namespace key_use;
  return ((use & kAccess) != 0 ? kMayRead : 0) |
         ((use & (kUpdate | kInsert | kDelete)) != 0 ? kMayWrite : 0);
}

std::string_view checked_pattern(std::string_view pattern) {
  if (!is_one_word(pattern)) throw RuleError();
  return pattern;
}

}  // namespace

bool KeyRights::apply(std::string_view rule) {
  if (rule == "~*" || is_word(rule, "allkeys") || is_word(rule, "resetkeys")) {
    allows_all_ = !is_word(rule, "resetkeys");
    patterns_.clear();
    return true;
  }
  if (!rule.starts_with('~') && !rule.starts_with('%')) return false;
  if (allows_all_) {
    throw RuleError(
        "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not "
        "have any effect. Try 'resetkeys' to start with an empty list of patterns");
  }
  const size_t tilde = rule.find('~');
  const unsigned rights = parse_key_rights(rule.substr(0, tilde));
  const std::string_view pattern = tilde == std::string_view::npos ? "" : rule.substr(tilde + 1);
  patterns_.add(checked_pattern(pattern)) |= rights;
  return true;
}

bool KeyRights::allow(std::string_view key, unsigned use) const {
  const unsigned needed = rights_needed_for(use);
  return allows_all_ || patterns_.any_of([&](std::string_view pattern, unsigned rights) {
    return (rights & needed) == needed && glob_matches(pattern, key);
  });
}

bool KeyRights::allow_reading_all() const {
  return allows_all_ || patterns_.any_of([](std::string_view pattern, unsigned rights) {
    return (rights & kMayRead) != 0 && pattern == "*";
  });
}

Words KeyRights::rules() const {
  if (allows_all_) return {"~*"};
  Words all;
  for (const auto& [pattern, rights] : patterns_.in_order()) {
    // No other pattern can be read back beside a plain ~*.
    const char* both = pattern == "*" && patterns_.size() > 1 ? "%RW~" : "~";
    const char* one = rights == kMayRead ? "%R~" : "%W~";
    all.push_back((rights == (kMayRead | kMayWrite) ? both : one) + pattern);
  }
  return all;
}

bool ChannelRights::apply(std::string_view rule) {
  if (rule == "&*" || is_word(rule, "allchannels") || is_word(rule, "resetchannels")) {
    allows_all_ = !is_word(rule, "resetchannels");
    patterns_.clear();
    return true;
  }
  if (!rule.starts_with('&')) return false;
  if (allows_all_) {
    throw RuleError(
        "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does "
        "not have any effect. Try 'resetchannels' to start with an empty list of channels");
  }
  patterns_.add(checked_pattern(rule.substr(1)));
  return true;
}

bool ChannelRights::allow(std::string_view name, bool is_pattern) const {
  if (allows_all_) return true;
  if (is_pattern) return patterns_.contains(name);
  return patterns_.any_of(
      [&](std::string_view pattern, auto) { return glob_matches(pattern, name); });
}

Words ChannelRights::rules() const {
  if (allows_all_) return {"&*"};
  Words all;
  for (const auto& pattern : patterns_.in_order()) all.push_back('&' + pattern.text);
  return all;
}

}  // namespace venn::access
