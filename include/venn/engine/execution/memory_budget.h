#pragma once

#include <algorithm>

#include "venn/config/config.h"
#include "venn/db/environment.h"
#include "venn/db/reclaimer.h"
#include "venn/replication/server_role.h"

namespace venn {

// What some client holds, or all of them.
struct ClientBytes {
  size_t buffers = 0;  // as allocated, the two below included
  size_t input = 0;    // not yet run
  size_t output = 0;   // not yet sent
};

// Splits `maxmemory` between data and what only passes through: clients' buffers, replies and the
// working memory and pinned pieces of jobs. No key is evicted to make room for those. They have an
// allowance instead.
class MemoryBudget {
 public:
  MemoryBudget(const Config& config, MemoryMeter& meter, const Reclaimer& reclaimer,
               const ServerRole& role)
      : config_(config), meter_(meter), reclaimer_(reclaimer), role_(role) {}

  // Zero for none. A replica must hold whatever its primary does.
  size_t limit() const { return role_.is_replica() ? 0 : static_cast<size_t>(config_.maxmemory); }
  size_t used() const { return meter_.allocated(); }
  const ClientBytes& clients() const { return clients_; }
  // With the old versions that jobs have pinned.
  size_t working() const { return working_ + reclaimer_.retained(); }
  size_t passing() const { return clients_.buffers + working(); }

  // The most that one command may use for its work and its reply.
  size_t allowance() const {
    constexpr size_t kLeast = 16 * kMebibyte;
    if (limit() == 0) return SIZE_MAX;
    return std::max({limit(), kLeast, used() - std::min(used(), passing())});
  }
  // Whether jobs must run one at a time.
  bool is_crowded() const {
    return limit() != 0 && used() > limit() && clients_.output + working() > allowance() / 4;
  }
  // How much must be shed by closing clients.
  size_t client_excess() const {
    if (const size_t most = client_limit(); most != 0)
      return excess(clients_.input + clients_.output, most);
    if (limit() == 0 || clients_.output == 0) return 0;
    return excess(clients_.output + working_, allowance() + (allowance() / 4));
  }
  // `maxmemory-clients` in bytes. Zero for none.
  size_t client_limit() const {
    const int64_t setting = config_.maxmemory_clients;
    return static_cast<size_t>(setting >= 0 ? setting : config_.maxmemory / 100 * -setting);
  }

  // These replace what was last counted for one client, or for one job.
  void recount(ClientBytes& counted, const ClientBytes& now) {
    clients_.buffers += now.buffers - counted.buffers;
    clients_.input += now.input - counted.input;
    clients_.output += now.output - counted.output;
    counted = now;
  }
  void recount_working(size_t& counted, size_t now) {
    working_ += now - std::exchange(counted, now);
  }

 private:
  static size_t excess(size_t bytes, size_t most) { return bytes - std::min(bytes, most); }

  const Config& config_;
  MemoryMeter& meter_;
  const Reclaimer& reclaimer_;
  const ServerRole& role_;
  ClientBytes clients_;
  size_t working_ = 0;
};

}  // namespace venn
