#include "venn/engine/clients/notifier.h"

#include <set>

#include <fmt/format.h>

#include "venn/config/event_classes.h"

namespace venn {

namespace {

unsigned event_class_of(std::optional<ValueType> type) {
  if (type == ValueType::kSet) return event_class::kSet;
  if (type == ValueType::kSortedSet) return event_class::kSortedSet;
  return type == ValueType::kHash ? event_class::kHash : event_class::kString;
}

// Empty where the command's own name serves.
std::string_view member_event_name(Event event, std::optional<ValueType> type) {
  if (type != ValueType::kSet && type != ValueType::kHash) return {};
  const bool is_set = type == ValueType::kSet;
  if (event == kMembersAdded) return is_set ? "sadd" : "hset";
  if (event == kMembersRemoved) return is_set ? "srem" : "hdel";
  if (event == kMemberDeadlinesSet) return is_set ? "sexpire" : "hexpire";
  if (event == kMemberDeadlinesCleared) return is_set ? "spersist" : "hpersist";
  if (event == kMembersExpired) return is_set ? "sexpired" : "hexpired";
  return {};
}

}  // namespace

std::optional<std::string_view> Notifier::key_in_channel(std::string_view channel) {
  constexpr std::string_view kBeforeKey = "__:";
  const size_t at = channel.find(kBeforeKey);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = channel.substr(at + kBeforeKey.size());
  if (channel.starts_with("__keyspace@") || channel.starts_with("__subkeyspace@")) return rest;
  if (channel.starts_with("__subkeyspaceitem@")) return rest.substr(0, rest.find('\n'));
  if (channel.starts_with("__subkeyspaceevent@")) return rest.substr(rest.find('|') + 1);
  return {};
}

void Notifier::select(unsigned classes) {
  using namespace event_class;
  classes_ = classes;
  unfinished_.clear();
  const bool is_on = (classes & (kByKey | kByEvent | kWithMembers)) != 0;
  const unsigned changes = (kEveryChange | kAboutToChange) & ~unsigned{kAboutToFlush};
  listen(is_on ? changes | ((classes & kMiss) != 0 ? unsigned{kMissed} : 0U) : 0);
  follow_calls(is_on);
}

void Notifier::on_change(const Change& change) {
  if (!channels_.has_listeners()) return;
  const size_t database = change.database.index();
  if (change.event == kMissed) {
    publish(event_class::kMiss, "keymiss", database, change.key);
    return;
  }
  if (change.event == kExpired) {
    publish(event_class::kExpired, "expired", database, change.key);
    return;
  }
  if (change.event == kMembersExpired) {
    announce_expiry(change);
    return;
  }
  if (change.event == kEvicted) {
    publish(event_class::kEvicted, "evicted", database, change.key);
    return;
  }
  const Value* value = change.database.find(change.key);
  if (change.event == kAboutToChange) {
    note_before(change, value);
    return;
  }
  const Type type = value != nullptr ? Type(value->type()) : Type();
  const bool expires = value != nullptr && value->expires();
  noted_.push_back({database, std::string(change.key), change.event, before_, type, expires,
                    changed_members(change, type)});
}

bool Notifier::names_members(Type type) const {
  return (classes_ & event_class::kWithMembers) != 0 && (classes_ & event_class_of(type)) != 0 &&
         (type == ValueType::kSet || type == ValueType::kHash);
}

void Notifier::note_before(const Change& change, const Value* value) {
  before_ = value != nullptr ? Type(value->type()) : Type();
  deadlines_before_ = {};
  if (!names_members(before_)) return;
  for (const std::string_view member : change.members)
    deadlines_before_.push_back(SetView(value).deadline_of(member));
}

// The feed names every member that a command did, and a presence service wants only those that
// came or went. A field that is set has always changed.
std::vector<std::string> Notifier::changed_members(const Change& change, Type type) const {
  if (!names_members(type)) return {};
  if (type == ValueType::kHash && change.event == kMembersAdded)
    return {change.members.begin(), change.members.end()};
  std::vector<std::string> changed;
  std::set<std::string_view> seen;
  for (size_t at = 0; at < change.members.size(); ++at) {
    const auto before = at < deadlines_before_.size() ? deadlines_before_[at] : std::nullopt;
    if (before.has_value() == (change.event == kMembersAdded)) continue;
    if (change.event == kMemberDeadlinesCleared && before == kForever) continue;
    if (seen.insert(change.members[at]).second) changed.emplace_back(change.members[at]);
  }
  return changed;
}

void Notifier::announce_expiry(const Change& change) {
  constexpr size_t kMembersInAMessage = 128;
  const size_t database = change.database.index();
  const std::string_view name = member_event_name(kMembersExpired, before_);
  publish(event_class_of(before_), name, database, change.key);
  if (names_members(before_)) {
    std::vector<std::string> members(change.members.begin(), change.members.end());
    const auto add = [&](std::string_view member) { members.emplace_back(member); };
    uint64_t cursor = 0;
    do {
      cursor = SetView(change.dropped).scan_texts(cursor, kMembersInAMessage, add);
      publish_members(name, database, change.key, std::exchange(members, {}));
    } while (cursor != 0);
  }
  if (change.members.empty()) publish(event_class::kGeneric, "del", database, change.key);
}

// A request that runs in parts makes one event, as if it had run whole. True once that is noted.
bool Notifier::join_parts(const Call& call, bool is_finished) {
  std::vector<Noted>& joined = unfinished_[&call];
  for (Noted& part : std::exchange(noted_, {})) {
    if (joined.empty() || joined.back().event != part.event) {
      joined.push_back(std::move(part));
    } else {
      std::ranges::move(part.members, std::back_inserter(joined.back().members));
    }
  }
  if (is_finished) noted_ = std::move(unfinished_.extract(&call).mapped());
  return is_finished;
}

void Notifier::after_step(const Call& call, bool is_finished) {
  const bool is_in_parts =
      call.command.handler.parts.repeated != 0 && call.command.is_job(call.request);
  if (is_in_parts && !join_parts(call, is_finished)) return;
  for (const Noted& change : std::exchange(noted_, {})) {
    // A read that keeps its answer in the key has changed nothing that a client could see.
    if (call.command.has(kWrite)) announce(change, call);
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
  if (!change.before) {
    publish_as(event_class::kNew, "new");
  } else if (change.event == kStored && !names.empties) {
    publish_as(event_class::kOverwritten, "overwritten");
    if (change.before != change.after) publish_as(event_class::kTypeChanged, "type_changed");
  }

  std::string_view name = names.written;
  if (name.empty()) name = member_event_name(change.event, change.after);
  if (name.empty()) name = call.command.name;
  publish_as(names.is_generic ? event_class::kGeneric : event_class_of(change.after), name);
  publish_members(name, change.database, change.key, change.members);
}

void Notifier::publish(unsigned its_class, std::string_view event, size_t database,
                       std::string_view key) {
  if ((classes_ & its_class) == 0) return;
  const Channels::Subject subject{key};
  if ((classes_ & event_class::kByKey) != 0)
    channels_.publish(fmt::format("__keyspace@{}__:{}", database, key), event, subject);
  if ((classes_ & event_class::kByEvent) != 0)
    channels_.publish(fmt::format("__keyevent@{}__:{}", database, event), key, subject);
}

// Each member has its length in front, so that it may hold any bytes. In the channel for one member
// a line break ends the key, so a key with one has no such channel.
void Notifier::publish_members(std::string_view event, size_t database, std::string_view key,
                               std::span<const std::string> members) {
  if (members.empty()) return;
  const Channels::Subject subject{.key = key, .names_members = true};
  const auto send = [&](unsigned channels, std::string_view kind, std::string_view name,
                        std::string_view message) {
    if ((classes_ & channels) != 0)
      channels_.publish(fmt::format("__subkey{}@{}__:{}", kind, database, name), message, subject);
  };
  std::string list;
  for (const std::string& member : members)
    list += fmt::format("{}{}:{}", list.empty() ? "" : ",", member.size(), member);
  send(event_class::kMembersByKey, "space", key, fmt::format("{}|{}", event, list));
  send(event_class::kMembersByEvent, "event", event,
       fmt::format("{}:{}|{}", key.size(), key, list));
  if ((classes_ & event_class::kByMember) != 0 && key.find('\n') == std::string_view::npos) {
    for (const std::string& member : members)
      send(event_class::kByMember, "spaceitem", fmt::format("{}\n{}", key, member), event);
  }
  send(event_class::kMembersByEventAndKey, "spaceevent", fmt::format("{}|{}", event, key), list);
}

}  // namespace venn
