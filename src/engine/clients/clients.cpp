#include "venn/engine/clients/clients.h"

#include <algorithm>

#include <fmt/format.h>

namespace venn {

Clients::Handle Clients::open(ClientConnection& connection, Peer peer, Role role) {
  const size_t database = role == Role::kPrimary ? context_.replication.history.database() : 0;
  Handle session(new Session(context_, connection, role, keyspace_[database]), {this});
  Caller& caller = session->caller;
  caller.id = ++last_id_;
  caller.peer = std::move(peer);
  if (role == Role::kClient) sign_out(caller);
  if (const std::string_view refusal = refusal_for(caller); !refusal.empty()) {
    ++context_.stats.rejected_connections;
    caller.reply.error(refusal);
    session->outbox.close_after_sending();
    return session;
  }
  ++context_.stats.connections;
  sessions_.emplace(caller.id, session.get());
  if (role == Role::kClient && !caller.peer.certified_names.empty()) sign_in_by_certificate(caller);
  if (role == Role::kPrimary) context_.replication.upstream.attach(session->outbox);
  return session;
}

void Clients::sign_out(Caller& caller) const {
  caller.user = default_user;
  caller.is_authenticated = default_user->is_open();
}

std::string_view Clients::refusal_for(const Caller& caller) const {
  const Config& config = context_.config;
  if (caller.role != Role::kClient) return {};
  if (std::ssize(sessions_) >= config.maxclients) return errors::kTooManyClients;
  const bool is_unguarded = config.protected_mode && default_user->is_open();
  return is_unguarded && !caller.peer.is_local ? errors::kProtectedMode : std::string_view();
}

void Clients::dismiss(Session* session) {
  const std::unique_ptr<Session> owned(session);
  session->finish_transaction();
  channels_.unsubscribe_all(session->outbox);
  tracker_.forget(session->outbox);
  observers_.monitors.erase(&session->outbox);
  sessions_.erase(session->caller.id);
}

Session& Clients::session_of(const Caller& caller) const {
  const auto found = sessions_.find(caller.id);
  if (found == sessions_.end()) throw CommandError("ERR This command needs a client's connection");
  return *found->second;
}

void Clients::shed() {
  // Without `maxmemory-clients`, only unread replies count, and a job answers for its own.
  const bool has_limit = context_.budget.client_limit() != 0;
  const auto weight = [&](const Session* session) {
    const ClientBytes& bytes = session->bytes();
    if (has_limit) return bytes.input + bytes.output;
    return session->has_job() || bytes.output < OutputBuffer::kChunkSize ? 0 : bytes.output;
  };
  std::vector<Session*> largest_first;
  for (const auto& [id, session] : sessions_) {
    if (weight(session) > 0 && !session->is_spared) largest_first.push_back(session);
  }
  // These give their memory back by themselves. Only a transaction or a script that writes can
  // have a reply over the allowance, and it may hold the last copy of what it has deleted.
  const size_t allowance = context_.budget.allowance() + (2 * OutputBuffer::kChunkSize);
  const auto is_draining = [&](const Session* session) {
    return session->outbox.is_over() || (!has_limit && weight(session) > allowance);
  };
  std::ranges::sort(largest_first, std::greater(), [&](const Session* session) {
    return std::pair(is_draining(session), weight(session));
  });
  size_t excess = context_.budget.client_excess();
  for (Session* session : largest_first) {
    if (excess == 0) return;
    excess -= std::min(excess, weight(session));
    if (is_draining(session)) continue;
    context_.log.warning(fmt::format(
        "Closing client {}: it holds {} bytes, and clients are over {}", session->outbox.address(),
        weight(session), has_limit ? "maxmemory-clients" : "their share of memory"));
    ++context_.stats.evicted_clients;
    session->outbox.close();
  }
}

Clients::BufferPeaks Clients::present_peaks() const {
  BufferPeaks peaks;
  for (const auto& [id, session] : sessions_) {
    peaks.input = std::max(peaks.input, session->input().memory_usage());
    peaks.output = std::max(peaks.output, session->outbox.unsent());
  }
  return peaks;
}

Clients::BufferPeaks Clients::recent_peaks() const {
  BufferPeaks peaks = present_peaks();
  for (const BufferPeaks& earlier : peaks_)
    peaks = {std::max(peaks.input, earlier.input), std::max(peaks.output, earlier.output)};
  return peaks;
}

void Clients::each_second() {
  constexpr int64_t kTrimMilliseconds = 1000;
  std::ranges::rotate(peaks_, peaks_.end() - 1);
  peaks_.front() = present_peaks();
  const int64_t timeout = context_.config.timeout * 1000;
  for (const auto& [id, session] : sessions_) {
    const Caller& caller = session->caller;
    Outbox& outbox = session->outbox;
    const int64_t idle = context_.timer.steady_milliseconds() - outbox.active_at;
    if (idle >= kTrimMilliseconds) session->trim();
    if (caller.role != Role::kReplica) outbox.enforce_limit(outbox.unsent());
    const bool may_idle =
        caller.role != Role::kClient || caller.subscriptions.size() > 0 || session->is_suspended();
    if (timeout != 0 && idle > timeout && !may_idle) outbox.close();
  }
}

}  // namespace venn
