#pragma once

#include <optional>

#include "venn/config/config.h"
#include "venn/db/moment.h"

namespace venn {

// Whether this server leads or follows. The `replicaof` setting gives only the role at start.
class ServerRole {
 public:
  explicit ServerRole(std::optional<Address> primary) : primary_(std::move(primary)) {}

  bool is_replica() const { return primary_.has_value(); }
  const std::optional<Address>& primary() const { return primary_; }
  // Rises with each change, so that an attempt to reach an earlier primary knows to give up.
  uint64_t generation() const { return generation_; }

  void change(std::optional<Address> primary) {
    primary_ = std::move(primary);
    ++generation_;
  }

 private:
  std::optional<Address> primary_;
  uint64_t generation_ = 0;
};

// A replica leaves expiry to its primary.
inline Overdue overdue_for(const ServerRole& role) {
  return role.is_replica() ? Overdue::kHide : Overdue::kDelete;
}

}  // namespace venn
