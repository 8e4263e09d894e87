#pragma once

#include <stdexcept>
#include <vector>

#include "venn/access/passwords.h"
#include "venn/access/selector.h"

namespace venn::access {

// A list of rules could not be applied. `what` is the cause alone.
class ProfileError : public std::runtime_error {
 public:
  ProfileError(const char* cause, std::string shown, bool is_unclosed = false)
      : std::runtime_error(cause), rule(std::move(shown)), is_unclosed_selector(is_unclosed) {}

  std::string rule;  // with "(redacted)" for a password
  bool is_unclosed_selector;
};

// All that rules say about one user. It is a value, so a change is tried on a copy.
class Profile {
 public:
  // Switched off, with no password and no rights.
  Profile(const CommandTable& table, const Config& config)
      : table_(&table), config_(&config), selectors_{Selector(table, config)} {}

  // A selector may be one rule, or run over several. Throws ProfileError, with some rules applied.
  void apply(Texts rules);
  void apply(std::initializer_list<std::string_view> rules) {
    apply(Texts(rules.begin(), rules.size()));
  }
  // Rules that make a new profile the same as this one. Only a selector's can hold a space.
  Words rules() const;
  Words flags() const;

  bool is_enabled() const { return is_enabled_; }
  const Passwords& passwords() const { return passwords_; }
  // The first has the rules that were given outside parentheses.
  const std::vector<Selector>& selectors() const { return selectors_; }

  std::optional<Denial> judge(const Command& command, Texts request) const;
  bool allows_channel(std::string_view name, bool is_pattern) const;

 private:
  void apply_one(std::string_view rule);
  void add_selector(std::string_view rules);

  const CommandTable* table_;
  const Config* config_;
  bool is_enabled_ = false;
  // Only remembered: Venn checks every payload that it is given.
  bool skips_payload_checks_ = false;
  Passwords passwords_;
  std::vector<Selector> selectors_;
};

// The words of a text, between spaces or tabs. Quotes mean nothing.
std::vector<std::string_view> plain_words(std::string_view text);

}  // namespace venn::access
