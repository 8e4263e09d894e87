#include "venn/engine/clients/notifier.h"

#include <fmt/format.h>

#include "venn/config/event_classes.h"

namespace venn {

std::optional<std::string_view> Notifier::key_in_channel(std::string_view channel) {
  constexpr std::string_view kBeforeKey = "__:";
  const size_t at = channel.find(kBeforeKey);
  if (!channel.starts_with("__keyspace@") || at == std::string_view::npos) return {};
  return channel.substr(at + kBeforeKey.size());
}

void Notifier::select(unsigned classes) {
  classes_ = classes;
  const bool is_on = (classes & (event_class::kByKey | event_class::kByEvent)) != 0;
  listen(is_on ? (kEveryChange | kAboutToChange) & ~unsigned{kAboutToFlush} : 0);
  follow_calls(is_on);
}

void Notifier::on_change(const Change& change) {
  if (!channels_.has_listeners()) return;
  const size_t database = change.database.index();
  if (change.event == kExpired) {
    publish(event_class::kExpired, "expired", database, change.key);
    return;
  }
  if (change.event == kMembersExpired) {
    publish(event_class::kSet, "sexpired", database, change.key);
    if (change.members.empty()) publish(event_class::kGeneric, "del", database, change.key);
    return;
  }
  if (change.event == kEvicted) {
    publish(event_class::kEvicted, "evicted", database, change.key);
    return;
  }

  const Value* value = change.database.find(change.key);
  Type type = Type::kMissing;
  if (value != nullptr) type = value->is_set() ? Type::kSet : Type::kString;
  if (change.event == kAboutToChange) {
    before_ = type;
    return;
  }
  const bool expires = value != nullptr && value->expires();
  noted_.push_back({database, std::string(change.key), change.event, before_, type, expires});
}

void Notifier::after_step(const Call& call, bool is_finished) {
  for (const Noted& change : std::exchange(noted_, {})) {
    // A read that keeps its answer in the key has changed nothing that a client could see.
    if (call.command.has(kWrite)) announce(change, call);
  }
  const bool is_read = call.command.has(kRead) && !call.command.has(kRunsScript);
  if ((classes_ & event_class::kMiss) == 0 || !is_read || !is_finished) return;
  for (const std::string_view key : call.command.keys_read(call.request)) {
    if (call.db.stored().find(key) == nullptr)
      publish(event_class::kMiss, "keymiss", call.db.index(), key);
  }
}

void Notifier::announce(const Noted& change, const Call& call) {
  const auto publish_generic = [&](std::string_view event) {
    publish(event_class::kGeneric, event, change.database, change.key);
  };
  const EventNames& names = *call.events;
  switch (change.event) {
    case kDeadlineChanged:
      publish_generic(change.expires ? "expire" : "persist");
      break;
    case kEmptied:
      publish_generic("del");
      break;
    case kDeleted:
      if (names.empties) publish(event_class::kSet, names.written, change.database, change.key);
      publish_generic(names.deleted);
      break;
    default:
      announce_write(change, call);
      if (change.event == kStored && change.expires && !names.keeps_deadline)
        publish_generic("expire");
  }
}

void Notifier::announce_write(const Noted& change, const Call& call) {
  const auto publish_as = [&](unsigned its_class, std::string_view event) {
    publish(its_class, event, change.database, change.key);
  };
  const EventNames& names = *call.events;
  if (change.before == Type::kMissing) {
    publish_as(event_class::kNew, "new");
  } else if (change.event == kStored && !names.empties) {
    publish_as(event_class::kOverwritten, "overwritten");
    if (change.before != change.after) publish_as(event_class::kTypeChanged, "type_changed");
  }

  std::string_view name = call.command.name;
  if (change.event == kMembersAdded) name = "sadd";
  if (change.event == kMembersRemoved) name = "srem";
  if (change.event == kMemberDeadlinesSet) name = "sexpire";
  if (change.event == kMemberDeadlinesCleared) name = "spersist";
  if (!names.written.empty()) name = names.written;
  const unsigned type_class = change.after == Type::kSet ? event_class::kSet : event_class::kString;
  publish_as(names.is_generic ? event_class::kGeneric : type_class, name);
}

void Notifier::publish(unsigned its_class, std::string_view event, size_t database,
                       std::string_view key) {
  if ((classes_ & its_class) == 0) return;
  if ((classes_ & event_class::kByKey) != 0)
    channels_.publish(fmt::format("__keyspace@{}__:{}", database, key), event, key);
  if ((classes_ & event_class::kByEvent) != 0)
    channels_.publish(fmt::format("__keyevent@{}__:{}", database, event), key, key);
}

}  // namespace venn
