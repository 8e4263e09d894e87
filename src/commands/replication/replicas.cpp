#include "venn/commands/replication/replicas.h"

#include <fmt/format.h>

#include "venn/commands/engine.h"
#include "venn/commands/session.h"
#include "venn/storage/storage_error.h"

namespace venn {

using enum Replica::State;

Replica& Replicas::of(Session& session) {
  const auto [found, is_new] = replicas_.try_emplace(session.id);
  if (is_new) {
    const std::string& address = session.peer.address;
    found->second.session = &session;
    found->second.host = address.substr(0, address.rfind(':'));
    std::erase_if(found->second.host, [](char c) { return c == '[' || c == ']'; });
  }
  return found->second;
}

std::vector<const Replica*> Replicas::attached() const {
  std::vector<const Replica*> found;
  for (const auto& [id, replica] : replicas_) {
    if (replica.state != kIntroducing && replica.session->is_open()) found.push_back(&replica);
  }
  return found;
}

int64_t Replicas::count_good() const {
  return std::ranges::count_if(attached(), [&](const Replica* replica) {
    const int64_t lag = (engine_.timer.steady_milliseconds() - replica->heard_at) / 1000;
    return replica->state == kOnline && lag <= engine_.config.min_replicas_max_lag;
  });
}

int64_t Replicas::count_acknowledging(int64_t offset) const {
  return std::ranges::count_if(attached(), [&](const Replica* replica) {
    return replica->state == kOnline && replica->acknowledged >= offset;
  });
}

size_t Replicas::buffered() const {
  size_t bytes = 0;
  for (const Replica* replica : attached())
    bytes += replica->held_stream.memory_usage() + replica->session->output.memory_usage();
  return bytes;
}

void Replicas::resume(Session& session, std::string_view missed) {
  ++engine_.stats.partial_syncs;
  session.role = Role::kReplica;
  session.reply.status("CONTINUE " + engine_.stream.id());
  session.output.append(missed);
  go_online(of(session));
}

void Replicas::request_snapshot(Session& session) {
  ++engine_.stats.full_syncs;
  session.role = Role::kReplica;
  of(session).state = kQueued;
  engine_.log.notice(fmt::format("Replica {} needs a full sync", session.peer.address));
}

void Replicas::acknowledge(Session& session, int64_t offset) {
  if (session.role != Role::kReplica) return;
  Replica& replica = of(session);
  replica.acknowledged = std::max(replica.acknowledged, offset);
  replica.heard_at = engine_.timer.steady_milliseconds();
  if (replica.state == kLoading) go_online(replica);
  engine_.scheduler.wake_all();
}

void Replicas::send(std::string_view bytes) {
  for (auto& [id, replica] : replicas_) {
    if (replica.state == kOnline) {
      replica.session->push(bytes);
    } else if (replica.state >= kSnapshotting && replica.wants_stream &&
               replica.session->is_open()) {
      replica.held_stream.append(bytes);
      replica.session->enforce_output_limit(replica.held_stream.size());
    }
  }
}

void Replicas::on_sent(Session& session) {
  Replica& replica = of(session);
  if (replica.state != kReceiving) return;
  replica.heard_at = engine_.timer.steady_milliseconds();
  if (session.output.empty()) send_snapshot_part(replica);
}

void Replicas::remove(Session& session) {
  if (session.role == Role::kReplica)
    engine_.log.notice(fmt::format("Replica {} has gone", session.peer.address));
  replicas_.erase(session.id);
}

void Replicas::close_all() {
  for (auto& [id, replica] : replicas_) {
    if (replica.state != kIntroducing && replica.session->is_open()) replica.session->close();
  }
}

void Replicas::tick() {
  const auto is_queued = [](const auto& entry) { return entry.second.state == kQueued; };
  if (std::ranges::any_of(replicas_, is_queued) && !engine_.persistence.is_busy()) start_snapshot();
}

void Replicas::each_second() {
  const int64_t now = engine_.timer.steady_milliseconds();
  for (const Replica* replica : attached()) {
    // A replica that is loading sends blank lines, not acknowledgements.
    const int64_t silence = now - std::max(replica->heard_at, replica->session->active_at);
    if (replica->state == kQueued || replica->state == kSnapshotting) {
      replica->session->push("\n");  // a sign of life
    } else if (silence > engine_.config.repl_timeout * 1000 &&
               (replica->speaks_psync || replica->state == kReceiving)) {
      engine_.log.warning(fmt::format("Replica {} timed out", replica->session->peer.address));
      replica->session->close();
    }
  }
  if (attached().empty()) pinged_at_ = now;
  if (engine_.stream.takes_own_effects() &&
      now - pinged_at_ >= engine_.config.repl_ping_replica_period * 1000) {
    pinged_at_ = now;
    engine_.stream.add_command({"PING"});
  }
}

// One snapshot serves all who are queued.
void Replicas::start_snapshot() {
  const StreamPosition position = engine_.stream.mark_snapshot();
  for (auto& [id, replica] : replicas_) {
    if (replica.state != kQueued) continue;
    replica.state = kSnapshotting;
    if (replica.speaks_psync)
      replica.session->push(fmt::format("+FULLRESYNC {} {}\r\n", position.id, position.offset));
  }
  try {
    engine_.persistence.start_export(
        position, [this](const std::shared_ptr<File>& snapshot) { on_snapshot(snapshot); });
  } catch (const StorageError& error) {
    engine_.log.warning(fmt::format("Cannot take a snapshot for replicas: {}", error.what()));
    on_snapshot(nullptr);
  }
}

void Replicas::on_snapshot(const std::shared_ptr<File>& snapshot) {
  for (auto& [id, replica] : replicas_) {
    if (replica.state != kSnapshotting) continue;
    if (!snapshot) {
      replica.session->close();
      continue;
    }
    replica.state = kReceiving;
    replica.snapshot = snapshot;
    replica.heard_at = engine_.timer.steady_milliseconds();
    if (replica.takes_eof_mark && engine_.config.repl_diskless_sync)
      replica.eof_mark = engine_.random_id();
    replica.session->push(replica.eof_mark.empty() ? fmt::format("${}\r\n", snapshot->size())
                                                   : fmt::format("$EOF:{}\r\n", replica.eof_mark));
  }
}

// The file is read only as fast as the replica takes it.
void Replicas::send_snapshot_part(Replica& replica) {
  Session& session = *replica.session;
  try {
    char* room = session.output.reserve(OutputBuffer::kChunkSize);
    const size_t count =
        replica.snapshot->read(replica.snapshot_sent, {room, OutputBuffer::kChunkSize});
    session.output.commit(room + count);
    replica.snapshot_sent += count;
    if (count > 0) return;
  } catch (const StorageError& error) {
    engine_.log.warning(fmt::format("Cannot send a snapshot: {}", error.what()));
    session.close();
    return;
  }
  replica.snapshot.reset();
  session.output.append(replica.eof_mark);
  replica.state = kLoading;
  if (!replica.wants_stream) {
    session.close_after_reply();
  } else if (replica.eof_mark.empty()) {
    go_online(replica);
  }
}

void Replicas::go_online(Replica& replica) {
  replica.state = kOnline;
  replica.heard_at = engine_.timer.steady_milliseconds();
  std::array<std::string_view, 1> piece;
  for (OutputBuffer& held = replica.held_stream; !held.empty(); held.consume(piece[0].size())) {
    replica.session->push(held.peek(held.position(), piece)[0]);
  }
  replica.held_stream.trim();
  engine_.log.notice(fmt::format("Replica {} is online", replica.session->peer.address));
}

}  // namespace venn
