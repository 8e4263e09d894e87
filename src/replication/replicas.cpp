#include "venn/replication/replicas.h"

#include <algorithm>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/resp/messages.h"

namespace venn {

using enum Replica::State;

Replica& Replicas::of(PeerConnection& link) {
  const auto found = std::ranges::find(replicas_, &link, &Replica::link);
  if (found != replicas_.end()) return *found;
  Replica& replica = replicas_.emplace_back();
  replica.link = &link;
  replica.host = link.address().substr(0, link.address().rfind(':'));
  std::erase_if(replica.host, [](char c) { return c == '[' || c == ']'; });
  return replica;
}

std::vector<const Replica*> Replicas::attached() const {
  std::vector<const Replica*> found;
  for (const Replica& replica : replicas_) {
    if (replica.is_attached()) found.push_back(&replica);
  }
  return found;
}

int64_t Replicas::count_good() const {
  return std::ranges::count_if(replicas_, [&](const Replica& replica) {
    return replica.is_attached() && replica.state == kOnline &&
           (now() - replica.heard_at) / 1000 <= config_.min_replicas_max_lag;
  });
}

int64_t Replicas::count_acknowledging(int64_t offset) const {
  return std::ranges::count_if(replicas_, [&](const Replica& replica) {
    return replica.is_attached() && replica.state == kOnline && replica.acknowledged >= offset;
  });
}

int64_t Replicas::count_behind(int64_t offset) const {
  return std::ranges::count_if(replicas_, [&](const Replica& replica) {
    const bool will_confirm = replica.is_attached() && replica.wants_stream && replica.speaks_psync;
    return will_confirm && (replica.state != kOnline || replica.acknowledged < offset);
  });
}

size_t Replicas::buffered() const {
  size_t bytes = history_.backlog_excess();
  for (const Replica& replica : replicas_) {
    if (replica.state != kIntroducing) bytes += replica.link->memory_usage();
  }
  return bytes;
}

bool Replicas::has_foreign_follower() const {
  return std::ranges::any_of(replicas_, [](const Replica& replica) {
    const bool is_foreign = replica.is_server && replica.kind != ServerKind::kVenn;
    return replica.has_place_in_stream() && (is_foreign || replica.relays_to_foreign);
  });
}

void Replicas::sync_from(PeerConnection& link, std::string_view id, int64_t next_offset) {
  Replica& replica = of(link);
  replica.is_server = true;
  if (next_offset <= 0 || !history_.can_resume(id, next_offset - 1, replica.kind)) {
    if (id != "?") ++stats.refused_partial;
    sync_in_full(link);
    return;
  }
  ++stats.partial;
  history_.note_known();
  link.send(encode_status("CONTINUE " + history_.id()));
  replica.fed = next_offset - 1;
  go_online(replica);
}

void Replicas::sync_in_full(PeerConnection& link) {
  check_full_sync(of(link));
  ++stats.full;
  of(link).state = kQueued;
  log_.notice(fmt::format("Replica {} needs a full sync", link.address()));
}

std::string_view Replicas::why_no_full_sync(const Replica& replica) const {
  if (!replica.is_server || replica.kind == ServerKind::kVenn) return {};
  // The keys that were skipped here may have their only copy there.
  if (persistence_.has_skipped_keys() && !config_.sync_despite_skipped_keys) {
    return "Venn has skipped keys of other types, which a full sync would erase from the replica; "
           "sync-despite-skipped-keys yes allows that";
  }
  if (persistence_.has_member_deadlines()) {
    return "Some set members have deadlines, which Redis, Valkey and older Venns are not sent; "
           "see docs/member-expiry.md";
  }
  if (replica.kind == ServerKind::kRedis7 && persistence_.has_field_deadlines())
    return "Some hashes have fields with deadlines, which are sent only to Redis 8 and Valkey 9";
  return {};
}

void Replicas::check_full_sync(const Replica& replica) {
  constexpr int64_t kWarningMilliseconds = 60'000;
  const std::string_view cause = why_no_full_sync(replica);
  if (cause.empty()) return;
  if (!warned_of_refusal_at_ || now() - *warned_of_refusal_at_ >= kWarningMilliseconds) {
    log_.warning(fmt::format("Refusing a full sync to {}: {}", replica.link->address(), cause));
    warned_of_refusal_at_ = now();
  }
  // After this code Redis waits and asks again. After any other it falls back to SYNC.
  throw std::runtime_error(fmt::format("NOMASTERLINK {}", cause));
}

void Replicas::acknowledge(PeerConnection& link, int64_t offset) {
  Replica& replica = of(link);
  replica.acknowledged = std::max(replica.acknowledged, offset);
  replica.heard_at = now();
  if (replica.state == kLoading) go_online(replica);
}

void Replicas::feed() {
  int64_t needed_from = history_.offset();
  for (Replica& replica : replicas_) {
    if (!replica.has_place_in_stream()) continue;
    feed(replica);
    needed_from = std::min(needed_from, replica.fed);
  }
  history_.trim(needed_from);
}

// What does not fit the window waits in the backlog, which all share.
void Replicas::feed(Replica& replica) {
  PeerConnection& link = *replica.link;
  while (replica.state == kOnline && link.is_open() && replica.fed < history_.offset() &&
         link.unsent() < Replica::kWindow) {
    const std::string_view part = history_.bytes_after(replica.fed);
    replica.fed += std::ssize(part);
    link.send(part);
  }
  if (replica.fed < history_.offset())
    link.enforce_limit(static_cast<size_t>(history_.offset() - replica.fed) + link.unsent());
}

void Replicas::on_sent(PeerConnection& link) {
  Replica& replica = of(link);
  if (replica.state == kOnline) feed(replica);
  if (replica.state != kReceiving) return;
  replica.heard_at = now();
  relay_snapshot();
}

void Replicas::remove(PeerConnection& link) {
  const auto found = std::ranges::find(replicas_, &link, &Replica::link);
  if (found == replicas_.end()) return;
  if (found->state != kIntroducing) log_.notice(fmt::format("Replica {} has gone", link.address()));
  replicas_.erase(found);
}

void Replicas::close_all() {
  for (const Replica& replica : replicas_) {
    if (replica.is_attached()) replica.link->close();
  }
}

void Replicas::close_beyond(const Reach& reach) {
  for (const Replica& replica : replicas_) {
    if (reach.includes(replica.kind)) continue;
    const bool follows = replica.is_attached() && replica.state != kQueued && replica.wants_stream;
    if (!follows || !replica.is_server) continue;
    log_.warning(fmt::format("Replica {} must sync again: it lacks a write that the primary sent",
                             replica.link->address()));
    replica.link->close();
  }
}

void Replicas::each_second() {
  for (const Replica* replica : attached()) {
    // A replica that is loading sends blank lines, not acknowledgements.
    const int64_t silence = now() - std::max(replica->heard_at, replica->link->heard_at());
    // One that has taken all that it was sent is waiting for the child, or for a slower one.
    const bool should_speak =
        replica->state == kReceiving ? replica->link->unsent() != 0 : replica->speaks_psync;
    if (replica->state == kQueued || replica->state == kSnapshotting) {
      replica->link->send("\n");  // a sign of life
    } else if (should_speak && silence > config_.repl_timeout * 1000) {
      log_.warning(fmt::format("Replica {} timed out", replica->link->address()));
      replica->link->close();
    }
  }
}

void Replicas::go_online(Replica& replica) {
  replica.state = kOnline;
  replica.heard_at = now();
  feed(replica);
  log_.notice(fmt::format("Replica {} is online", replica.link->address()));
  if (replica.is_server && replica.kind != ServerKind::kVenn && !config_.renames.empty()) {
    log_.warning(fmt::format(
        "Replica {} is sent commands by their original names. If it has renamed a write too, it "
        "will pass over that write and differ from this server.",
        replica.link->address()));
  }
}

}  // namespace venn
