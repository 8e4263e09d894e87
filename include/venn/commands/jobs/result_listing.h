#pragma once

#include <cstddef>
#include <string_view>

#include "venn/core/set/set.h"
#include "venn/engine/execution/call.h"
#include "venn/engine/slices/job.h"

namespace venn::jobs {

// The most bytes of a result that are spelled out for Redis and Valkey replicas. For a larger one
// they sync again, which takes no memory here.
size_t longest_spelled_result(const Call& call);

// Logs a command of Venn's own that stores a set, and spells the set out if a replica needs that.
// It does so in slices, ahead of the job's last step.
class ResultListing {
 public:
  ResultListing(Call& call, std::string_view key) : call_(call), key_(key) {}

  Job list(SetView result);
  // For a member that was decided again afterwards.
  void correct(std::string_view member, bool is_present);
  void log(Texts command) { call_.log_as(command, effects_); }

 private:
  Call& call_;
  std::string_view key_;
  Effects effects_;
};

}  // namespace venn::jobs
