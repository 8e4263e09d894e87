#include "venn/access/user_file.h"

#include <set>

#include <fmt/format.h>

#include "venn/access/rule_error.h"
#include "venn/config/loader.h"
#include "venn/resp/words.h"

namespace venn::access {
namespace {

[[noreturn]] void refuse_line(const Directive& line, std::string_view cause) {
  throw ConfigError(fmt::format("{}: \"user\": {}", line.place(), cause));
}

// The quotes hold no plain space, so the rule is one word of its line.
std::string quote_rule(std::string_view rule) {
  std::string word;
  for (const char c : quote(rule)) word += c == ' ' ? "\\x20" : std::string(1, c);
  return word;
}

std::string unquote_rule(std::string word, const Directive& line) {
  std::vector<std::string_view> unquoted;
  if (!split_words(word, unquoted) || unquoted.size() != 1) refuse_line(line, "unbalanced quotes");
  return std::string(unquoted[0]);
}

// A word that is no rule at all may be a password that lacks its >, or the rest of one.
std::string describe_fault(const ProfileError& error) {
  const bool is_rule = error.rule.find_first_of("+-~%&(><#!") == 0;
  return fmt::format("{}: {}", is_rule ? quote(error.rule) : "a word is no rule", error.what());
}

}  // namespace

std::vector<Directive> parse_user_file(std::string_view text, const std::string& path) {
  std::vector<Directive> lines;
  size_t number = 0;
  for_each_line(text, [&](std::string_view written) {
    Directive line{{}, path, ++number};
    const std::vector<std::string_view> words = plain_words(written);
    if (words.empty() || is_comment(written)) return;
    if (written.find('\0') != std::string_view::npos)
      refuse_line(line, "the file is not UTF-8 text");
    if (words.size() < 2 || !is_word(words[0], "user"))
      refuse_line(line, "a line must begin with the word user and a name");
    line.words.assign(words.begin() + 1, words.end());
    for (std::string& rule : std::span(line.words).subspan(1)) {
      if (rule.starts_with('"')) rule = unquote_rule(rule, line);
    }
    lines.push_back(std::move(line));
  });
  return lines;
}

std::string user_line(std::string_view name, const Profile& profile) {
  std::string line = fmt::format("user {}", name);
  for (const std::string& rule : profile.rules())
    line += ' ' + (is_one_word(rule) ? rule : quote_rule(rule));
  return line;
}

Profiles build_profiles(const std::vector<Directive>& lines, const Profile& blank) {
  Profiles profiles;
  std::set<std::pair<std::string_view, std::string_view>> defined;
  for (const Directive& line : lines) {
    const std::string& name = line.words[0];
    if (const auto fault = fault_in_name(name); !fault.empty()) refuse_line(line, fault);
    if (!defined.emplace(line.source, name).second)
      refuse_line(line, fmt::format("the user {} is defined twice", quote(name)));
    Profile profile = blank;
    try {
      profile.apply(std::vector<std::string_view>(line.words.begin() + 1, line.words.end()));
    } catch (const ProfileError& error) {
      refuse_line(line, describe_fault(error));
    }
    profiles.insert_or_assign(name, std::move(profile));
  }
  return profiles;
}

std::string_view fault_in_name(std::string_view name) {
  if (name.empty()) return "Usernames can't be empty";
  return is_one_word(name) ? "" : "Usernames can't contain spaces or null characters";
}

}  // namespace venn::access
