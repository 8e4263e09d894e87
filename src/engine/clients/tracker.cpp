#include "venn/engine/clients/tracker.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include <fmt/format.h>

#include "venn/resp/messages.h"
#include "venn/resp/request_parser.h"

namespace venn {
namespace {

// Empty if the receiver has no way to take it. No keys means all of them.
std::string invalidation_for(const Caller& receiver, bool is_redirected, Texts keys) {
  const bool takes_pushes = receiver.reply.protocol() == 3;
  if (!takes_pushes && !(is_redirected && receiver.only_listens())) return {};
  return encode_reply(receiver.reply.protocol(), [&](Reply& reply) {
    reply.push(takes_pushes ? 2 : 3);
    takes_pushes ? reply.bulk("invalidate") : reply.field("message", "__redis__:invalidate");
    keys.empty() ? reply.null() : reply.bulks(keys);
  });
}

Keys visible_to(const Caller& caller, Texts keys) {
  Keys visible;
  std::ranges::copy_if(keys, std::back_inserter(visible),
                       [&](std::string_view key) { return caller.may_see(key); });
  return visible;
}

bool tracks_next_read(const Tracking& tracking) {
  using enum Tracking::Mode;
  if (tracking.mode == kOptIn) return tracking.exception_lasts > 0;
  if (tracking.mode == kOptOut) return tracking.exception_lasts == 0;
  return tracking.mode == kEveryRead;
}

}  // namespace

Tracker::Tracker(SharedState& shared, Observers& observers, const Config& config)
    : ChangeFeed::Listener(shared.feed),
      Observers::Listener(observers),
      config_(config),
      readers_(shared.environment.hasher) {}

Tracking* Tracker::find(uint64_t id) {
  const auto found = clients_.find(id);
  return found == clients_.end() ? nullptr : &found->second.tracking;
}

int64_t Tracker::redirect_of(uint64_t id) {
  const Tracking* tracking = find(id);
  return tracking == nullptr ? -1 : static_cast<int64_t>(tracking->redirect_id);
}

void Tracker::start(Outbox& client, Tracking tracking) {
  const uint64_t id = client.caller().id;
  if (Tracking* earlier = find(id)) {
    tracking.prefixes.merge(earlier->prefixes);
    if (earlier->redirect_id != 0) --redirects_;
  }
  if (tracking.redirect_id != 0) ++redirects_;
  for (const std::string& prefix : tracking.prefixes) by_prefix_[prefix].insert(id);
  clients_.insert_or_assign(id, Client{&client, std::move(tracking)});
  listen(kEveryChange);
  follow_calls(true);
}

void Tracker::stop(uint64_t id) {
  const Tracking* tracking = find(id);
  if (tracking == nullptr) return;
  for (const std::string& prefix : tracking->prefixes) {
    const auto listeners = by_prefix_.find(prefix);
    listeners->second.erase(id);
    if (listeners->second.empty()) by_prefix_.erase(listeners);
  }
  if (tracking->redirect_id != 0) --redirects_;
  clients_.erase(id);
  if (!clients_.empty()) return;
  readers_.clear();
  readings_ = 0;
  changed_.clear();
  changed_in_unit_.clear();
  has_flushed_ = false;
  stop_listening();
  follow_calls(false);
}

void Tracker::forget(Outbox& client) {
  broadcast_unit(client.caller().id);
  stop(client.caller().id);
  if (redirects_ == 0) return;
  for (auto& [id, other] : clients_) {
    if (other.tracking.receiver == &client) other.tracking.receiver = nullptr;
  }
}

void Tracker::on_change(const Change& change) {
  if (change.event == kAboutToFlush) {
    has_flushed_ = true;
  } else if ((change.event & (kExpired | kMembersExpired | kEvicted)) != 0) {
    tell_readers(change.key, 0);
    broadcast({&change.key, 1}, 0);
  } else if (!by_prefix_.empty() || readers_.contains(change.key)) {
    changed_.emplace_back(change.key);
  }
}

// A paused job's reply is as of its start, so its keys are remembered from its first step on.
void Tracker::after_step(const Call& call, bool is_finished) {
  const Caller& caller = call.caller;
  deliver(caller.id, caller.is_in_unit() && !(is_finished && call.command.has(kRunsQueue)));
  Tracking* tracking = find(caller.id);
  if (tracking == nullptr) return;
  const bool is_locked = !is_finished && call.command.job_kind() == JobKind::kTransaction;
  if (call.command.has(kRead) && !call.command.has(kRunsScript) && !is_locked &&
      tracks_next_read(*tracking)) {
    for (const std::string_view key : call.command.keys_read(call.request))
      remember(key, caller.id);
  }
  if (is_finished && !caller.is_in_unit() && tracking->exception_lasts > 0)
    --tracking->exception_lasts;
}

void Tracker::remember(std::string_view key, uint64_t id) {
  auto entry = readers_.find(key);
  if (entry == readers_.end()) {
    // Two go for one that comes, so that a lowered limit is reached without a long pause.
    const int64_t limit = config_.tracking_table_max_keys;
    for (int i = 0; i < 2 && limit != 0 && std::ssize(readers_) >= limit; ++i)
      tell_readers(std::string(any_key()), 0);
    entry = readers_.try_emplace(std::string(key)).first;
  }
  Ids& ids = entry->second;
  if (std::ranges::binary_search(ids, id)) return;
  // A key that never changes would otherwise collect every client that there has ever been.
  if (std::has_single_bit(ids.size()))
    readings_ -= std::erase_if(ids, [&](uint64_t each) { return !clients_.contains(each); });
  ids.insert(std::ranges::lower_bound(ids, id), id);
  ++readings_;
}

// The table's first key tends to be its newest, so this goes round the buckets instead.
std::string_view Tracker::any_key() {
  do {
    next_bucket_ = (next_bucket_ + 1) % readers_.bucket_count();
  } while (readers_.bucket_size(next_bucket_) == 0);
  return readers_.begin(next_bucket_)->first;
}

void Tracker::deliver(uint64_t writer, bool is_in_unit) {
  if (std::exchange(has_flushed_, false)) {
    readers_.clear();
    readings_ = 0;
    for (const auto& [id, client] : clients_) tell(id, {}, 0);
  }
  if (!is_in_unit) broadcast_unit(writer);
  if (changed_.empty()) return;
  const std::vector<std::string> changed = std::exchange(changed_, {});
  std::vector<std::string_view> keys(changed.begin(), changed.end());
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  for (const std::string_view key : keys) tell_readers(key, writer);
  if (by_prefix_.empty()) return;
  if (is_in_unit) {
    changed_in_unit_[writer].insert(changed.begin(), changed.end());
  } else {
    broadcast(keys, writer);
  }
}

void Tracker::broadcast_unit(uint64_t writer) {
  if (const auto unit = changed_in_unit_.extract(writer))
    broadcast(Keys(unit.mapped().begin(), unit.mapped().end()), writer);
}

// The keys are in order, so those with one prefix lie together.
void Tracker::broadcast(Texts keys, uint64_t writer) {
  for (const auto& listeners : by_prefix_) {
    const std::string_view prefix = listeners.first;
    const auto start_of = [&](std::string_view key) { return key.substr(0, prefix.size()); };
    const Texts matching = std::ranges::equal_range(keys, prefix, {}, start_of);
    if (matching.empty()) continue;
    for (const uint64_t id : listeners.second) {
      const Caller& listener = clients_.at(id).outbox->caller();
      if (listener.sees_every_key()) {
        tell(id, matching, writer);
      } else if (const Keys visible = visible_to(listener, matching); !visible.empty()) {
        tell(id, visible, writer);
      }
    }
  }
}

void Tracker::tell_readers(std::string_view key, uint64_t writer) {
  const auto entry = readers_.find(key);
  if (entry == readers_.end()) return;
  for (const uint64_t id : entry->second) {
    const Tracking* tracking = find(id);
    if (tracking != nullptr && tracking->mode != Tracking::Mode::kBroadcast)
      tell(id, {&key, 1}, writer);
  }
  readings_ -= entry->second.size();
  readers_.erase(entry);
}

// `send` puts the message after any reply that is being written, which may hold the old value.
void Tracker::tell(uint64_t id, Texts keys, uint64_t writer) {
  const auto& [outbox, tracking] = clients_.at(id);
  if (id == writer && tracking.skips_own_writes) return;
  if (Outbox* receiver = tracking.receiver) {
    const std::string bytes = invalidation_for(receiver->caller(), tracking.redirect_id != 0, keys);
    if (!bytes.empty()) receiver->send(bytes);
  } else if (outbox->caller().reply.protocol() == 3) {
    outbox->send(encode_reply(3, [&](Reply& reply) {
      reply.push(2);
      reply.field("tracking-redir-broken", static_cast<int64_t>(tracking.redirect_id));
    }));
  }
}

}  // namespace venn
