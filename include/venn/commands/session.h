#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "venn/commands/call.h"
#include "venn/commands/pipeline.h"
#include "venn/commands/transaction.h"

namespace venn {

struct Peer {
  std::string address;  // "host:port", or a Unix socket's path and ":0"
  std::string local_address;
  int descriptor = -1;
  bool is_local = true;
};

// What carries a session's bytes.
class Transport {
 public:
  virtual ~Transport() = default;
  // The session has output, wants input again, or has closed. Must not act on that at once.
  virtual void wake() = 0;
};

enum class Role : uint8_t {
  kClient,
  kMonitor,
  kReplica,  // a server that follows this one
  kPrimary,  // the server that this one follows
  kReplay,   // the append-only log, at start
};

// One client: its state, and its bytes in both directions. It knows nothing of sockets.
class Session {
 public:
  static constexpr size_t kMaxOutputBeforeAuth = size_t{64} * 1024;

  Session(Engine& owner, Transport& transport, Peer from, Role initial_role = Role::kClient);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // For the transport. Input may be added only while it is wanted.
  InputBuffer& input() { return pipeline_.input(); }
  bool wants_input() const { return !is_suspended && state_ == State::kOpen; }
  void on_input(size_t received);
  // Output up to this position is complete. A job's reply is not, until the job ends.
  uint64_t sendable_end() const { return call ? call->reply_start : output.position(); }
  void on_sent(size_t count);
  // Whether the transport should end now.
  bool is_over() const {
    return state_ == State::kClosed || (state_ == State::kClosing && output.empty());
  }

  // Runs commands until the input, or the slice, is used up.
  void take_turn();
  // Adds output that is no reply: a message, a monitor line or the replication stream.
  void push(std::string_view bytes);
  void wake() { transport_.wake(); }
  // These only mark the session. Its transport destroys it later.
  void close();
  void close_after_reply();
  bool is_open() const { return state_ == State::kOpen; }
  // Closes a client that is too far behind with `backlog` bytes.
  void enforce_output_limit(size_t backlog);
  // The log could not take this client's latest writes, so their replies become this error.
  void retract_unlogged_replies(std::string_view error);

  void end_transaction() {
    transaction.reset();
    watches.clear();
  }

  bool needs_auth() const;
  bool applies_effects() const { return role == Role::kPrimary || role == Role::kReplay; }
  size_t subscriptions() const { return channels.size() + patterns.size(); }
  // As in CLIENT LIST TYPE.
  std::string_view type() const;

  Engine& engine;
  const uint64_t id;
  const Peer peer;
  Role role;
  Database* db;
  OutputBuffer output;
  Reply reply{output};
  bool is_authenticated;
  std::string name;
  std::string library_name;
  std::string library_version;
  std::optional<Transaction> transaction;
  Watches watches;
  std::set<std::string, std::less<>> channels;
  std::set<std::string, std::less<>> patterns;

  // A sliced command that has begun and not ended.
  std::optional<Call> call;
  Job job;
  // The scheduler will give it its next turn.
  bool is_suspended = false;
  // Where in the output are the replies to writes that have yet to reach the log.
  std::vector<std::pair<uint64_t, uint64_t>> unlogged_replies;
  // The replication offset that covers this client's writes.
  int64_t written_offset = 0;

  const int64_t created_at;  // steady milliseconds
  int64_t active_at;
  const Command* last_command = nullptr;

 private:
  enum class State : uint8_t { kOpen, kClosing, kClosed };

  bool next_request();
  bool run_request();

  Transport& transport_;
  Pipeline pipeline_;
  State state_ = State::kOpen;
  bool is_replying_ = false;
  std::string deferred_pushes_;  // which must not land inside a reply
  std::optional<int64_t> over_soft_limit_since_;
};

}  // namespace venn
