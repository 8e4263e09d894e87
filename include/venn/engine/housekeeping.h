#pragma once

#include "venn/engine/execution/availability.h"
#include "venn/engine/execution/evictor.h"

namespace venn {

// The work on data that no client asks for: expiring, evicting and freeing.
class Housekeeping {
 public:
  Housekeeping(Keyspace& keyspace, Evictor& evictor, const ServerRole& role,
               const Availability& availability, const SliceTimer& timer)
      : keyspace_(keyspace),
        evictor_(evictor),
        role_(role),
        availability_(availability),
        timer_(timer) {}

  void tick() { is_due_ = true; }
  bool has_work() const;
  void run_slice();

 private:
  bool expire_some();
  void note_sweep(uint64_t expired, size_t sampled);

  Keyspace& keyspace_;
  Evictor& evictor_;
  const ServerRole& role_;
  const Availability& availability_;
  const SliceTimer& timer_;
  bool is_due_ = false;
  size_t sweeping_ = 0;  // the database
};

}  // namespace venn
