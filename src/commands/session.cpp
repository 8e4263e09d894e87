#include "venn/commands/session.h"

#include <ranges>

#include <fmt/format.h>

#include "venn/commands/dispatch.h"
#include "venn/commands/engine.h"

namespace venn {

Session::Session(Engine& owner, Transport& transport, Peer from, Role initial_role)
    : engine(owner),
      id(++owner.last_session_id),
      peer(std::move(from)),
      role(initial_role),
      db(&owner.keyspace[0]),
      is_authenticated(role != Role::kClient || owner.config.requirepass.empty()),
      created_at(owner.clock().steady_milliseconds()),
      active_at(created_at),
      transport_(transport) {
  engine.admit(*this);
}

Session::~Session() { engine.dismiss(*this); }

bool Session::needs_auth() const { return !is_authenticated && !engine.config.requirepass.empty(); }

std::string_view Session::type() const {
  if (role == Role::kPrimary) return "master";
  if (role == Role::kReplica) return "replica";
  return subscriptions() > 0 ? "pubsub" : "normal";
}

void Session::on_input(size_t received) {
  engine.stats.bytes_in += received;
  engine.timer.begin_slice();
  active_at = engine.timer.steady_milliseconds();
  take_turn();
}

void Session::on_sent(size_t count) {
  output.consume(count);
  engine.stats.bytes_out += count;
  if (role == Role::kReplica) {
    engine.replicas.on_sent(*this);
  } else if (role != Role::kPrimary) {
    active_at = engine.timer.steady_milliseconds();
  }
}

void Session::take_turn() {
  is_suspended = false;
  const auto limit = static_cast<size_t>(engine.config.client_reply_limit);
  reply.set_limit(role == Role::kReplica ? SIZE_MAX : limit);
  while (is_open() && !engine.is_stopping && next_request() && run_request()) {
    if (output.size() > kMaxOutputBeforeAuth / 64) enforce_output_limit(output.size());
    if (engine.timer.is_slice_over() && (pipeline_.has_request() || input().size() > 0)) {
      engine.scheduler.yield(*this);
      break;
    }
  }
  if (applies_effects()) return;
  const size_t waiting = input().size() + (transaction ? transaction->bytes : 0);
  if (std::cmp_greater(waiting, engine.config.client_query_buffer_limit)) {
    engine.log.warning(fmt::format("Closing client {}: its input is over client-query-buffer-limit",
                                   peer.address));
    ++engine.stats.input_limit_closes;
    close();
  }
}

bool Session::next_request() {
  if (pipeline_.has_request()) return true;
  try {
    const int64_t max_bulk =
        applies_effects() ? int64_t{Value::kMaxPayload} : engine.config.proto_max_bulk_len;
    return pipeline_.parse_batch(engine.commands, *db, {max_bulk, !needs_auth()});
  } catch (const ProtocolError& error) {
    engine.log.verbose(fmt::format("Closing client {}: {}", peer.address, quote(error.what())));
    if (role != Role::kPrimary) reply_error(*this, std::string("ERR ") + error.what());
    close_after_reply();
    return false;
  }
}

// False if the request has to be continued in a later turn.
bool Session::run_request() {
  const Request& request = pipeline_.front();
  is_replying_ = true;
  const bool finished = request.words.empty() || dispatch(*this, request.command, request.words);
  is_replying_ = call.has_value();
  if (!is_replying_ && !deferred_pushes_.empty())
    output.append(std::exchange(deferred_pushes_, {}));
  if (!finished) return false;
  if (role == Role::kPrimary && is_open()) engine.upstream.on_applied(request.bytes);
  pipeline_.pop();
  return true;
}

void Session::push(std::string_view bytes) {
  if (!is_open()) return;
  if (is_replying_) {
    deferred_pushes_ += bytes;
  } else {
    output.append(bytes);
  }
  enforce_output_limit(output.size() + deferred_pushes_.size());
  wake();
}

void Session::close() {
  state_ = State::kClosed;
  wake();
}

void Session::close_after_reply() {
  if (is_open()) state_ = State::kClosing;
  wake();
}

void Session::enforce_output_limit(size_t backlog) {
  const Config& config = engine.config;
  const OutputLimit& client_limit =
      subscriptions() > 0 ? config.pubsub_output : config.normal_output;
  const OutputLimit& limit = role == Role::kReplica ? config.replica_output : client_limit;
  const auto exceeds = [&](int64_t bytes) {
    return bytes != 0 && std::cmp_greater(backlog, bytes);
  };

  bool is_over = exceeds(limit.hard) || (needs_auth() && backlog > kMaxOutputBeforeAuth);
  // A reply is stopped within a chunk of this limit. Only a client that does not read gets past.
  is_over |= role != Role::kReplica &&
             exceeds(config.client_reply_limit + int64_t{2 * OutputBuffer::kChunkSize});
  if (exceeds(limit.soft)) {
    const int64_t now = engine.timer.steady_milliseconds();
    if (!over_soft_limit_since_) over_soft_limit_since_ = now;
    is_over |= now - *over_soft_limit_since_ > limit.soft_seconds * 1000;
  } else {
    over_soft_limit_since_.reset();
  }
  if (!is_over || state_ == State::kClosed) return;
  engine.log.warning(fmt::format("Closing {} client {}: {} bytes of output are over its limit",
                                 type(), peer.address, backlog));
  ++engine.stats.output_limit_closes;
  close();
}

void Session::retract_unlogged_replies(std::string_view error) {
  if (call && !unlogged_replies.empty()) close();  // the job's reply cannot be moved under it
  std::string line = fmt::format("-{}", error);
  std::ranges::replace_if(line, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  line += "\r\n";
  for (; !unlogged_replies.empty(); unlogged_replies.pop_back()) {
    output.splice(unlogged_replies.back().first, unlogged_replies.back().second, line);
  }
}

}  // namespace venn
