#pragma once

#include <algorithm>

#include "venn/config/config.h"
#include "venn/db/reclaimer.h"
#include "venn/platform/environment.h"
#include "venn/replication/server_role.h"

namespace venn {

// What some client holds, or all of them.
struct ClientBytes {
  size_t buffers = 0;  // as allocated, the two below included
  size_t input = 0;    // not yet run
  size_t output = 0;   // not yet sent
};

// Splits the process's ceiling between data and what only passes through: clients' buffers, replies
// and all that jobs keep. Data may take three quarters, or `maxmemory` if that is less. No key is
// evicted for the rest, which has an allowance instead. The last eighth is for the allocator, the
// program itself, and a save. If gaps in the heap make those take more, the others have that much
// less.
class MemoryBudget {
 public:
  MemoryBudget(const Config& config, MemoryMeter& meter, const Reclaimer& reclaimer,
               const ServerRole& role)
      : config_(config),
        meter_(meter),
        reclaimer_(reclaimer),
        role_(role),
        ceiling_(meter.ceiling().bytes),
        most_usable_(usable_under(ceiling_)),
        usual_overhead_(
            std::min(std::max<size_t>(ceiling_ / 8, 64 * kMebibyte), 12 * least_room())) {}

  // A replica must hold whatever its primary does, so `maxmemory` does not bind it.
  bool is_bound_by_maxmemory() const {
    return config_.maxmemory != 0 && !role_.is_replica() &&
           std::cmp_less(config_.maxmemory, ceiling_ / 4 * 3);
  }
  size_t data_limit() const {
    const size_t share = data_share();
    return is_bound_by_maxmemory() ? std::min(static_cast<size_t>(config_.maxmemory), share)
                                   : share;
  }
  // The limit that the ceiling alone sets. It falls to nothing as data and overhead together near
  // the ceiling. Evicting turns data into gaps, so a limit on their sum would take every key.
  size_t data_share() const {
    const size_t whole = ceiling_ / 4 * 3;
    const size_t overhead = meter_.overhead();
    if (overhead <= usual_overhead_) [[likely]]
      return whole;
    const auto left = static_cast<double>(excess(most_footprint(), data() + overhead));
    const auto range = static_cast<double>(most_footprint() - whole - usual_overhead_);
    return static_cast<size_t>(static_cast<double>(whole) * std::min(left / range, 1.0));
  }
  size_t least_room() const { return ceiling_ / 64; }
  size_t used() const { return meter_.allocated(); }
  const ClientBytes& clients() const { return clients_; }
  size_t working() const { return working_ + reclaimer_.retained(); }
  size_t passing() const { return clients_.buffers + working(); }
  size_t data() const { return excess(used(), passing()); }

  // What is left under the ceiling for everything but data, and the heap's size when that is gone.
  size_t room() const { return std::max(excess(usable(), data()), least_room()); }
  size_t heap_limit() const { return data() + room(); }
  // For data that cannot be refused, but only given up on. Both allow what `fits` does, so that a
  // server can follow or load whatever it has accepted. A start has nothing to lose by trying.
  bool is_stream_past_ceiling() const { return data() > usable() + (2 * least_room()); }
  bool is_file_past_ceiling() const { return data() > most_usable_ + (2 * least_room()); }
  // For an allocation outside a job. It has a margin, so that jobs are refused first.
  bool fits(size_t bytes) const { return used() + bytes <= usable() + (2 * least_room()); }
  // The most that one command may use for its work and its reply.
  size_t allowance() const {
    constexpr size_t kLeast = 16 * kMebibyte;
    return is_bound_by_maxmemory() ? std::min(room(), std::max({data_limit(), kLeast, data()}))
                                   : room();
  }
  // Whether jobs must run one at a time.
  bool is_crowded() const { return clients_.output + working() > allowance() / 4; }
  // How much must be shed by closing clients.
  size_t client_excess() const {
    const size_t most = client_limit();
    const size_t by_setting = most != 0 ? excess(clients_.input + clients_.output, most) : 0;
    if (clients_.output < kMebibyte) return by_setting;
    const size_t share = most != 0 ? room() : std::min(room(), allowance() / 4 * 5);
    return std::max(by_setting, excess(clients_.output + working_, share));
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
  // The margin is that of `fits`, and what the overhead may have grown since it was measured.
  size_t most_footprint() const { return ceiling_ - (3 * least_room()); }
  size_t usable() const {
    return std::min(most_usable_, excess(most_footprint(), meter_.overhead()));
  }
  // Under 1 GiB an eighth is too little for the program, its stacks and the allocator's padding.
  static size_t usable_under(size_t ceiling) {
    const size_t reserve = std::max(ceiling / 8, (64 * kMebibyte) + (ceiling / 16));
    return std::max(excess(ceiling, reserve), ceiling / 64 * 49);
  }

  const Config& config_;
  MemoryMeter& meter_;
  const Reclaimer& reclaimer_;
  const ServerRole& role_;
  size_t ceiling_;
  size_t most_usable_;
  size_t usual_overhead_;
  ClientBytes clients_;
  size_t working_ = 0;
};

}  // namespace venn
