#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "venn/config/config.h"
#include "venn/core/text.h"

// The directives of Redis and Valkey that are no settings of Venn's. Names are in lowercase.
namespace venn {

// Directives that are accepted and have no effect, for one reason.
struct IgnoredDirectives {
  // Spelled out and parted by spaces, not matched by prefix, so that a typo is never taken for one.
  std::string_view names;
  // Why ignoring them is harmless or, for a value that warns, what Venn does in its place.
  std::string_view reason;
  // The values, parted by spaces, that describe what Venn does anyway, as the empty one does. Any
  // other warns. Nothing if no value can do harm.
  std::optional<std::string_view> quiet_values = {};
};

std::span<const IgnoredDirectives> ignored_directives();

// Whether the name is one to be ignored.
bool is_foreign_directive(std::string_view name);

// Notes the directive in `config.ignored`. False if it is unknown.
bool ignore_directive(Config& config, std::string_view name, Texts words);

// Warns, a line each, of the ignored directives that ask for what Venn does not do, and whose
// values differ from those in `before`.
void warn_of_ignored_directives(const Config& config, const Config& before, Log& log);

}  // namespace venn
