#pragma once

#include <deque>
#include <functional>
#include <string>

#include "venn/access/denial.h"
#include "venn/engine/execution/caller.h"
#include "venn/engine/execution/stats.h"
#include "venn/platform/environment.h"

namespace venn::access {

// What ACL LOG shows, and INFO counts.
class DenialLog {
 public:
  struct Entry {
    std::string_view reason;
    std::string_view context;
    std::string object;
    std::string user_name;
    std::string client;  // the latest to be denied, as in CLIENT LIST
    int64_t count = 0;
    int64_t id = 0;
    int64_t created_at = 0;  // Unix milliseconds
    int64_t updated_at = 0;
  };
  using DescribeClient = std::function<std::string(const Caller&)>;

  DenialLog(const Config& config, Clock& clock, ServerStats& stats, DescribeClient describe)
      : config_(config), clock_(clock), stats_(stats), describe_(std::move(describe)) {}

  // One that repeats a recent entry is counted in that.
  void add(const Caller& caller, std::string_view user_name, const Denial& denial);
  // Newest first.
  const std::deque<Entry>& entries() const { return entries_; }
  void clear() { entries_.clear(); }

 private:
  const Config& config_;
  Clock& clock_;
  ServerStats& stats_;
  DescribeClient describe_;
  std::deque<Entry> entries_;
  int64_t next_id_ = 0;
};

}  // namespace venn::access
