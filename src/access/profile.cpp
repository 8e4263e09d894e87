#include "venn/access/profile.h"

#include <iterator>

#include <fmt/format.h>

#include "venn/access/rule_error.h"

namespace venn::access {
namespace {

std::string without_password(std::string_view rule) {
  constexpr size_t kMostShown = 256;
  if (is_password_rule(rule)) return rule[0] + std::string("(redacted)");
  if (rule.starts_with('(') && std::ranges::any_of(plain_words(rule.substr(1)), is_password_rule))
    return "(redacted)";
  return std::string(rule.substr(0, kMostShown));
}

// Takes one rule from the front, which for a selector may be several words.
std::string take_rule(Texts& words) {
  size_t count = 1;
  if (words[0].starts_with('(')) {
    const auto last = std::ranges::find_if(words, [](auto word) { return word.ends_with(')'); });
    if (last == words.end())
      throw ProfileError("Unmatched parenthesis", without_password(words[0]), true);
    count += static_cast<size_t>(last - words.begin());
  }
  const Texts taken = words.first(count);
  words = words.subspan(count);
  return fmt::format("{}", fmt::join(taken, " "));
}

void append_selector(Words& all, Words rules) {
  // Spread over several words, it would seem to end at a pattern that ends in a parenthesis.
  if (std::ranges::any_of(rules, [](const auto& rule) { return rule.ends_with(')'); }))
    rules = {fmt::format("{}", fmt::join(rules, " "))};
  rules.front().insert(0, "(");
  rules.back() += ')';
  std::ranges::move(rules, std::back_inserter(all));
}

}  // namespace

std::vector<std::string_view> plain_words(std::string_view text) {
  constexpr std::string_view kBlanks = " \t";
  std::vector<std::string_view> words;
  for (size_t start = text.find_first_not_of(kBlanks); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(kBlanks, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(kBlanks, end);
  }
  return words;
}

void Profile::apply(Texts rules) {
  while (!rules.empty()) {
    const std::string rule = take_rule(rules);
    try {
      apply_one(rule);
    } catch (const RuleError& error) {
      throw ProfileError(error.what(), without_password(rule));
    }
  }
}

void Profile::apply_one(std::string_view rule) {
  if (is_word(rule, "on") || is_word(rule, "off")) {
    is_enabled_ = is_word(rule, "on");
  } else if (is_word(rule, "sanitize-payload") || is_word(rule, "skip-sanitize-payload")) {
    skips_payload_checks_ = is_word(rule, "skip-sanitize-payload");
  } else if (is_word(rule, "reset")) {
    *this = Profile(*table_, *config_);
  } else if (is_word(rule, "clearselectors")) {
    selectors_.erase(selectors_.begin() + 1, selectors_.end());
  } else if (rule.starts_with('(')) {
    add_selector(rule.substr(1, rule.size() - 2));
  } else if (!rule.empty() && !passwords_.apply(rule)) {
    selectors_[0].apply(rule);
  }
}

void Profile::add_selector(std::string_view rules) {
  Selector& selector = selectors_.emplace_back(*table_, *config_);
  for (const std::string_view rule : plain_words(rules)) selector.apply(rule);
}

Words Profile::flags() const {
  Words all{is_enabled_ ? "on" : "off"};
  if (passwords_.accepts_any()) all.emplace_back("nopass");
  all.emplace_back(skips_payload_checks_ ? "skip-sanitize-payload" : "sanitize-payload");
  return all;
}

Words Profile::rules() const {
  Words all = flags();
  for (const std::string& hash : passwords_.hashes()) all.push_back('#' + hash);
  std::ranges::move(selectors_[0].rules(), std::back_inserter(all));
  for (const Selector& selector : std::span(selectors_).subspan(1))
    append_selector(all, selector.rules());
  return all;
}

std::optional<Denial> Profile::judge(const Command& command, Texts request) const {
  const auto progress = [](const Denial& denial) { return std::pair(denial.reason, denial.index); };
  std::optional<Denial> furthest;
  for (const Selector& selector : selectors_) {
    const std::optional<Denial> denial = selector.judge(command, request);
    if (!denial) return {};
    if (!furthest || progress(*denial) > progress(*furthest)) furthest = denial;
  }
  return furthest;
}

bool Profile::allows_channel(std::string_view name, bool is_pattern) const {
  return std::ranges::any_of(selectors_, [&](const Selector& selector) {
    return selector.channels.allow(name, is_pattern);
  });
}

}  // namespace venn::access
