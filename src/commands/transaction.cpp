#include "venn/commands/transaction.h"

namespace venn {

void Watches::add(Database& database, std::string_view key) {
  const bool exists = database.peek(key) != nullptr;
  const auto [watch, is_new] = watches_.try_emplace({&database, std::string(key)});
  if (!is_new) return;
  database.watched().watch(key);
  watch->second = {database.watched().version(key), exists};
}

bool Watches::any_changed() const {
  return std::ranges::any_of(watches_, [](const auto& watch) {
    const auto& [database, key] = watch.first;
    const bool exists = database->peek(key) != nullptr;
    return exists != watch.second.existed ||
           database->watched().version(key) != watch.second.version;
  });
}

void Watches::clear() {
  for (const auto& [place, seen] : watches_) place.first->watched().unwatch(place.second);
  watches_.clear();
}

}  // namespace venn
