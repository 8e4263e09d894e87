#include "venn/db/past_keys.h"

namespace venn {

PastKeys::PastKeys(DatabaseHandle database, Filter filter, Remembers remembers, bool& is_lost)
    : Listener(database.shared().feed),
      database_(database),
      filter_(std::move(filter)),
      remembers_(remembers),
      is_lost_(is_lost),
      changed_(database.shared().environment.hasher) {
  listen(kAboutToChange | kAboutToFlush);
}

PastKeys::~PastKeys() {
  for (auto& [key, past] : changed_) database_.shared().reclaimer.discard(std::move(past.value));
}

const Value* PastKeys::read(std::string_view key) {
  if (const auto found = changed_.find(key); found != changed_.end())
    return found->second.value.get();
  const Value* value = database_.read(key);
  return was_alive(value) && is_remembered(*value) ? value : nullptr;
}

bool PastKeys::is_remembered(const Value& value) const {
  return remembers_ == Remembers::kStringsAndHashes &&
         (value.is_string() || value.type() == ValueType::kHash);
}

bool PastKeys::visit_some(size_t count, const std::function<void(std::string_view)>& visit) {
  if (has_scanned_all_) {
    for (; count > 0 && !changed_.empty(); --count) {
      const auto entry = changed_.extract(changed_.begin());
      if (entry.mapped().existed) visit(entry.key());
    }
    return !changed_.empty();
  }
  const uint64_t next = database_.stored().keys().scan(cursor_, count, [&](const Value& value) {
    const std::string_view key = value.label();
    if (!filter_(key) || !was_alive(&value)) return;
    // A table that has shrunk may show a key again.
    if (!has_seen_change_ || !(changed_.contains(key) || was_visited(key))) visit(key);
  });
  cursor_ = next;
  has_scanned_all_ = next == 0;
  if (has_scanned_all_) stop_listening();
  return !has_scanned_all_ || !changed_.empty();
}

void PastKeys::on_change(const Change& change) {
  if (&change.database != &database_.stored()) return;
  has_seen_change_ = true;
  if (change.event == kAboutToFlush) {
    is_lost_ = true;
    return;
  }
  if (!filter_(change.key) || was_visited(change.key) || changed_.contains(change.key)) return;
  const Value* value = database_.stored().find(change.key);
  Past& past = changed_[std::string(change.key)];
  past.existed = was_alive(value);
  if (past.existed && is_remembered(*value)) past.value = value->clone("");
  database_.shared().reclaimer.note_retained(sizeof(Past) + change.key.size() +
                                             (past.value ? past.value->payload().size() : 0));
}

bool PastKeys::was_alive(const Value* value) const {
  return value != nullptr &&
         (database_.moment().overdue == Overdue::kKeep || !database_.is_overdue(*value));
}

bool PastKeys::was_visited(std::string_view key) const {
  return KeyTable::cursor_at(database_.stored().keys().hashed(key).hash) < cursor_;
}

}  // namespace venn
