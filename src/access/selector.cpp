#include "venn/access/selector.h"

#include <iterator>

#include "venn/access/rule_error.h"

namespace venn::access {

void Selector::apply(std::string_view rule) {
  // Valkey writes this. Every user here has every database.
  if (is_word(rule, "alldbs")) return;
  if (!commands.apply(rule) && !keys.apply(rule) && !channels.apply(rule)) throw RuleError();
}

Words Selector::rules() const {
  Words all = keys.rules();
  if (!channels.allow_all()) all.emplace_back("resetchannels");
  std::ranges::move(channels.rules(), std::back_inserter(all));
  std::ranges::move(commands.rules(), std::back_inserter(all));
  return all;
}

std::optional<Denial> Selector::judge(const Command& command, Texts request) const {
  using enum Denial::Reason;
  // No rule can name an unlisted row, and its number is not a place in the table.
  const bool is_allowed =
      command.has(kUnlisted) ? commands.allow_all() : commands.allow(command, request);
  if (!is_allowed && !command.has(kNoAuth)) return Denial{kCommand, command.name};

  Keys spare;
  const Texts named = keys.allow_all() ? Texts() : command.keys.all(request, spare);
  for (size_t i = 0; i < named.size(); ++i) {
    if (!keys.allow(named[i], command.use_of_key(i, request))) return Denial{kKey, named[i], i};
  }
  const Texts used = command.channels_used(request);
  for (size_t i = 0; i < used.size(); ++i) {
    if (!channels.allow(used[i], command.has(kChannelPatterns)))
      return Denial{kChannel, used[i], i};
  }
  return {};
}

}  // namespace venn::access
