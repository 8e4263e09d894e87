#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "venn/config/config.h"
#include "venn/engine/execution/transaction.h"
#include "venn/engine/execution/user.h"
#include "venn/resp/reply.h"

namespace venn {

enum class Role : uint8_t {
  kClient,
  kMonitor,
  kReplica,  // a server that follows this one
  kPrimary,  // the server that this one follows
  kReplay,   // the append-only log, at start
  kScript,
};

// How CLIENT UNBLOCK has asked for a wait to end.
enum class Unblocking : uint8_t { kNone, kTimeout, kError };

struct Peer {
  std::string address;  // "host:port", or a Unix socket's path and ":0"
  std::string local_address;
  int descriptor = -1;
  bool is_local = true;
  // The users that its TLS certificate names, under `tls-auth-clients-user`.
  std::vector<std::string> certified_names = {};
};

struct Subscriptions {
  using Names = std::set<std::string, std::less<>>;

  size_t size() const { return channels.size() + patterns.size() + shard_channels.size(); }

  Names channels;
  Names patterns;
  Names shard_channels;
};

// Whoever a command runs for: where its keys are, where its reply goes, and what decides its
// rights. A client has one, and so do a script, a primary's stream and the log's replay. It is no
// connection.
struct Caller {
  Caller(Role initial_role, Database& database) : role(initial_role), db(&database) {}
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;

  // Its writes have already happened elsewhere, so no limit or refusal applies to them.
  bool applies_effects() const { return role == Role::kPrimary || role == Role::kReplay; }
  // The other end of a replication link expects no replies, only the stream.
  bool reads_replies() const { return role == Role::kClient || role == Role::kMonitor; }
  // Until it has authenticated, its user is the default one.
  bool needs_auth() const { return !is_authenticated && !user->is_open(); }
  bool is_restricted() const { return user != nullptr && !user->is_unrestricted(); }
  // Whatever gives out the names of keys asks these.
  bool may_read(std::string_view key) const { return !is_restricted() || user->may_read(key); }
  bool may_see(std::string_view key) const { return user == nullptr || user->may_see(key); }
  bool sees_every_key() const { return user == nullptr || user->sees_every_key(); }
  // Whether it may only manage its subscriptions, since RESP2 cannot tell a message from a reply.
  bool only_listens() const { return subscriptions.size() > 0 && reply.protocol() == 2; }
  bool is_sentinel() const { return name.starts_with("sentinel-"); }  // as each names itself
  // Whether its command is one of several that take effect together.
  bool is_in_unit() const { return transaction || role == Role::kScript; }

  DatabaseHandle database() const { return {*db, moment}; }
  void end_transaction() {
    transaction.reset();
    watches.clear();
  }

  Role role;
  Database* db;
  Moment moment;  // of its present command
  OutputBuffer output;
  Reply reply{output};
  std::shared_ptr<const User> user;  // null for a primary and a log, which may do anything
  bool is_authenticated = true;
  bool is_too_far_behind = false;   // in reading its replies
  bool is_busy = false;             // its slow script is letting others be answered
  bool is_no_touch = false;         // on keys' idle times and frequencies
  bool has_script_written = false;  // it is a script, which has begun to write
  bool wait_has_timeout = false;    // its latest WAIT or WAITAOF
  Unblocking unblocking = Unblocking::kNone;
  bool reads_from_replica = false;  // it has sent READONLY
  uint8_t asking = 0;               // the requests or transactions that its ASKING still covers
  std::optional<Transaction> transaction;
  Watches watches;
  Subscriptions subscriptions;

  uint64_t id = 0;  // of its session, if it has one
  Peer peer;
  std::string name;
  const Command* last_command = nullptr;
  // The replication offset that covers its writes.
  int64_t written_offset = 0;
};

}  // namespace venn
