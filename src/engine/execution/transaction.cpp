#include "venn/engine/execution/transaction.h"

#include <algorithm>

namespace venn {
namespace {

std::optional<size_t> watched_size(const Value* value) {
  if (value == nullptr) return {};
  return size_of(*value);
}

}  // namespace

void Transaction::add(Command& command, Texts request) {
  queued.push_back({&command, OwnedRequest(request)});
  // Nothing holds a channel, so another's message could come between two of these.
  if ((flags & command.flags & kChannelAt1) != 0) may_pause = false;
  flags |= command.flags;
  bytes += queued.back().request.memory_usage();
  if (command.has(kAdmin | kChangesAllKeys | kEveryChannel) || command.sees_all_keys(request))
    may_pause = false;
}

KeyAccess Transaction::access() const {
  KeyAccess all;
  for (const auto& [command, request] : queued) command->add_access(request.words(), all);
  return all;
}

size_t Transaction::weight(const Keyspace& keyspace) const {
  constexpr size_t kBytesPerMember = 32;
  size_t members = bytes / kBytesPerMember;
  for (const auto& [command, request] : queued) {
    if (command->handler.start == nullptr) continue;
    for (const std::string_view key : command->keys_read(request.words())) {
      for (const Database& database : keyspace) {
        const Value* value = database.size() == 0 ? nullptr : database.find(key);
        if (value != nullptr)
          members += size_of(*value) / (value->is_string() ? kBytesPerMember : 1);
      }
    }
  }
  return members;
}

void Watches::add(WatchedKeys& watched, DatabaseHandle database, std::string_view key) {
  const auto size = watched_size(database.peek(key));
  Database& stored = database.stored();
  const auto [watch, is_new] = watches_.try_emplace({&stored, std::string(key)});
  if (!is_new) return;
  watched_ = &watched;
  watched.watch(stored, key);
  watch->second = {watched.version(stored, key), size};
}

Keys Watches::keys() const {
  Keys names;
  for (const auto& [place, seen] : watches_) names.emplace_back(place.second);
  return names;
}

bool Watches::any_changed(const Moment& moment) const {
  return std::ranges::any_of(watches_, [&](const auto& watch) {
    const auto& [database, key] = watch.first;
    return watched_size(DatabaseHandle(*database, moment).peek(key)) != watch.second.size ||
           watched_->version(*database, key) != watch.second.version;
  });
}

void Watches::clear() {
  for (const auto& [place, seen] : watches_) watched_->unwatch(*place.first, place.second);
  watches_.clear();
}

}  // namespace venn
