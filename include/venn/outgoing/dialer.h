#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "venn/config/config.h"

namespace venn {

// A connection to another server, which closes when it is destroyed. It connects, sends and
// receives by itself, and never calls back: its user looks at its status.
class OutgoingConnection {
 public:
  struct Status {
    bool has_connected = false;
    std::string failure;  // once it has one, nothing more happens
    std::string received;
    size_t unsent = 0;
    uint64_t steps = 0;  // rises whenever anything has happened
  };

  // It fails rather than keep more for its user to read.
  static constexpr size_t kMostReceived = size_t{4} << 20;

  virtual ~OutgoingConnection() = default;

  virtual Status& status() = 0;
  virtual void send(std::string bytes) = 0;
  // For a blocking connection. Returns when something may have happened, or after that time.
  virtual void block(std::chrono::milliseconds longest) = 0;
};

// Opens connections. Tests replace it.
class Dialer {
 public:
  enum class Mode : uint8_t {
    kPolled,
    kAwaited,   // each step wakes the jobs that are waiting
    kBlocking,  // it works only inside `block`, while none of the server's work runs
  };
  enum class Names : uint8_t { kResolve, kSkip };

  virtual ~Dialer() = default;

  virtual std::unique_ptr<OutgoingConnection> dial(const Address& address, Mode mode) = 0;
  // Whether this server listens on that host. To resolve a name blocks the thread.
  virtual bool is_own_host(const std::string& host, Names names) = 0;
};

}  // namespace venn
