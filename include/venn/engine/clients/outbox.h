#pragma once

#include <optional>
#include <string>
#include <vector>

#include "venn/config/log.h"
#include "venn/engine/execution/caller.h"
#include "venn/engine/execution/stats.h"
#include "venn/engine/slices/slice_timer.h"
#include "venn/replication/peer_connection.h"

namespace venn {

// What carries a session's bytes.
class ClientConnection {
 public:
  virtual ~ClientConnection() = default;
  // The session has output, wants input again, or has closed. Must not act on that at once.
  virtual void wake() = 0;
  // Asks it to stop any read that is under way, and then to call `Session::trim_input`.
  virtual void release_input() = 0;
  // Nothing more is sent, and the input ends with what has arrived by now.
  virtual void hang_up() = 0;
};

// A session's outgoing side: what may be sent now, what must stay back, and how much may pile up.
// A reply stays back until it is whole, and until the write that it acknowledges is in the log.
class Outbox final : public PeerConnection {
 public:
  struct Context {
    const Config& config;
    const SliceTimer& timer;
    ServerStats& stats;
    Log& log;
  };

  // Up to this size no limit applies.
  static constexpr size_t kAlwaysAllowed = 1024;

  Outbox(const Context& context, Caller& caller, ClientConnection& connection)
      : context_(context), caller_(caller), connection_(connection) {}

  Caller& caller() { return caller_; }
  // As in CLIENT LIST TYPE.
  std::string_view type() const;

  // For the connection: the next bytes to send, and how many of them have gone.
  std::span<std::string_view> peek(std::span<std::string_view> pieces) const;
  void consume(size_t count);
  bool has_sendable() const { return !ahead_.empty() || caller_.output.sent() < sendable_end(); }
  bool is_over() const {
    return state_ == State::kClosed || (state_ == State::kClosing && unsent() == 0);
  }

  // A command is about to write its reply, has paused in the one that begins at `start`, or is
  // done.
  void enter_reply() { is_replying_ = true; }
  void pause_reply(uint64_t start);
  void end_reply() {
    is_replying_ = false;
    paused_at_ = kNowhere;
    if (!deferred_.empty() || !refusal_.empty()) apply_deferred();
  }

  // The reply from `start` to here acknowledges a write. True if it is the first such.
  bool await_log(uint64_t start);
  // The same reply, if it is long, may be all that is left of what the write deleted. So it does
  // not count against `client-reply-limit`.
  void excuse(uint64_t start);
  // With a refusal, those replies become that error.
  void on_log_flushed(std::string_view refusal);

  // These add output that is no reply. It follows a reply that is being written, except that
  // `send_at_once` passes one whose job is paused.
  void send(std::string_view bytes) override;
  void send_at_once(std::string_view bytes);

  std::string_view address() const override { return caller_.peer.address; }
  bool is_open() const override { return state_ == State::kOpen; }
  int64_t heard_at() const override { return active_at; }
  size_t unsent() const override {
    return caller_.output.size() + ahead_.size() + deferred_.size();
  }
  size_t memory_usage() const override {
    return caller_.output.memory_usage() + ahead_.memory_usage() + deferred_.size();
  }
  void enforce_limit(size_t backlog) override;
  void close() override;
  void abort() override;
  void close_after_sending() override;
  // Gives back the memory of empty buffers.
  void trim();

  int64_t active_at = 0;  // steady milliseconds

 private:
  enum class State : uint8_t { kOpen, kClosing, kClosed };
  struct Range {
    uint64_t start;
    uint64_t end;
  };

  static constexpr uint64_t kNowhere = UINT64_MAX;

  uint64_t sendable_end() const {
    const uint64_t whole = std::min(paused_at_, caller_.output.position());
    return unlogged_.empty() ? whole : std::min(whole, unlogged_.front().start);
  }
  bool is_ahead_next() const { return !ahead_.empty() && caller_.output.sent() == ahead_at_; }
  bool is_in_reply() const { return is_replying_ || paused_at_ != kNowhere; }
  OutputLimit limit() const;
  void apply_deferred();

  Context context_;
  Caller& caller_;
  ClientConnection& connection_;
  State state_ = State::kOpen;
  bool is_replying_ = false;
  uint64_t paused_at_ = kNowhere;
  std::string deferred_;  // which must not land inside a reply
  OutputBuffer ahead_;    // which goes out just before position `ahead_at_`
  uint64_t ahead_at_ = 0;
  uint64_t excused_until_ = 0;
  std::vector<Range> unlogged_;
  std::string refusal_;  // which replaces each of those, once no reply is being written
  std::optional<int64_t> over_soft_limit_since_;
};

}  // namespace venn
