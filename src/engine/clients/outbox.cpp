#include "venn/engine/clients/outbox.h"

#include <algorithm>

#include <fmt/format.h>

#include "venn/resp/messages.h"

namespace venn {

std::string_view Outbox::type() const {
  if (caller_.role == Role::kPrimary) return "master";
  if (caller_.role == Role::kReplica) return "replica";
  return caller_.subscriptions.size() > 0 ? "pubsub" : "normal";
}

std::span<std::string_view> Outbox::peek(std::span<std::string_view> pieces) const {
  if (is_ahead_next()) return ahead_.peek(ahead_.position(), pieces);
  return caller_.output.peek(ahead_.empty() ? sendable_end() : ahead_at_, pieces);
}

void Outbox::consume(size_t count) {
  constexpr size_t kKeptBytes = size_t{32} * 1024;
  OutputBuffer& source = is_ahead_next() ? ahead_ : caller_.output;
  source.consume(count);
  if (source.memory_usage() > kKeptBytes) source.trim();
}

void Outbox::trim() {
  caller_.output.trim();
  ahead_.trim();
}

void Outbox::pause_reply(uint64_t start) {
  is_replying_ = false;
  paused_at_ = start;
}

bool Outbox::await_log(uint64_t start) {
  unlogged_.push_back({start, caller_.output.position()});
  return unlogged_.size() == 1;
}

void Outbox::excuse(uint64_t start) {
  const uint64_t end = caller_.output.position();
  if (end - start > OutputBuffer::kChunkSize && excused_until_ <= caller_.output.sent())
    excused_until_ = end;
}

void Outbox::on_log_flushed(std::string_view refusal) {
  if (refusal.empty()) {
    if (refusal_.empty()) unlogged_.clear();
    return;
  }
  refusal_ = encode_reply(2, [&](Reply& reply) { reply.error(refusal); });
  if (!is_in_reply()) apply_deferred();
}

// Replacing a reply moves all that follows, so it must wait until nobody has a position there.
void Outbox::apply_deferred() {
  if (!refusal_.empty()) {
    for (; !unlogged_.empty(); unlogged_.pop_back())
      caller_.output.splice(unlogged_.back().start, unlogged_.back().end, refusal_);
    refusal_.clear();
  }
  caller_.output.append(std::exchange(deferred_, {}));
}

void Outbox::send(std::string_view bytes) {
  if (!is_open()) return;
  if (is_in_reply()) {
    deferred_ += bytes;
  } else {
    caller_.output.append(bytes);
  }
  enforce_limit(unsent());
  connection_.wake();
}

void Outbox::send_at_once(std::string_view bytes) {
  const bool is_paused = !is_replying_ && paused_at_ != kNowhere;
  const bool keeps_order =
      deferred_.empty() && unlogged_.empty() && (ahead_.empty() || ahead_at_ == paused_at_);
  if (!is_open() || !is_paused || !keeps_order) {
    send(bytes);
    return;
  }
  ahead_at_ = paused_at_;
  ahead_.append(bytes);
  enforce_limit(ahead_.size());
  connection_.wake();
}

OutputLimit Outbox::limit() const {
  const Config& config = context_.config;
  if (caller_.role != Role::kReplica)
    return caller_.subscriptions.size() > 0 ? config.pubsub_output : config.normal_output;
  // A replica that resumes may be a whole backlog behind, which is trimmed in blocks.
  const auto backlog = config.repl_backlog_size + int64_t{OutputBuffer::kChunkSize};
  OutputLimit limit = config.replica_output;
  for (int64_t* bytes : {&limit.hard, &limit.soft}) {
    if (*bytes != 0) *bytes = std::max(*bytes, backlog);
  }
  return limit;
}

void Outbox::enforce_limit(size_t backlog) {
  constexpr int64_t kMostBeforeAuth = int64_t{64} * 1024;
  if (caller_.applies_effects() || state_ == State::kClosed) return;
  const Config& config = context_.config;
  const auto [hard, soft, soft_seconds] = limit();
  const auto exceeds = [&](int64_t bytes) {
    return bytes != 0 && std::cmp_greater(backlog, bytes);
  };

  bool is_over = caller_.is_too_far_behind || exceeds(hard);
  is_over |= caller_.needs_auth() && exceeds(kMostBeforeAuth);
  // A reply is stopped within a chunk of this limit. Only a client that does not read gets past.
  const uint64_t excused = excused_until_ - std::min(excused_until_, caller_.output.sent());
  is_over |=
      caller_.role != Role::kReplica && backlog > static_cast<size_t>(config.client_reply_limit) +
                                                      (2 * OutputBuffer::kChunkSize) + excused;
  if (exceeds(soft)) {
    const int64_t now = context_.timer.steady_milliseconds();
    if (!over_soft_limit_since_) over_soft_limit_since_ = now;
    is_over |= now - *over_soft_limit_since_ > soft_seconds * 1000;
  } else {
    over_soft_limit_since_.reset();
  }
  if (!is_over) return;
  context_.log.warning(fmt::format("Closing {} client {}: {} bytes of output are over its limit",
                                   type(), address(), backlog));
  ++context_.stats.output_limit_closes;
  close();
}

void Outbox::close() {
  caller_.role == Role::kPrimary&& is_open() ? connection_.hang_up() : abort();
}

void Outbox::abort() {
  state_ = State::kClosed;
  connection_.wake();
}

void Outbox::close_after_sending() {
  if (is_open()) state_ = State::kClosing;
  connection_.wake();
}

}  // namespace venn
