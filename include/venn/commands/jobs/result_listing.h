#pragma once

#include "venn/engine/execution/call.h"

namespace venn::jobs {

// States a stored result by its members, for one that no standard command can compute. The effects
// are put together in slices, ahead of the job's last step.
class ResultListing {
 public:
  ResultListing(Call& call, std::string_view key) : call_(call), key_(key) {}

  Job list(SetView result);
  // For a member that was decided again afterwards.
  void correct(std::string_view member, bool is_present);
  void log(SetView result);

 private:
  Call& call_;
  std::string_view key_;
  bool is_listed_ = false;
  Effects effects_;
};

}  // namespace venn::jobs
