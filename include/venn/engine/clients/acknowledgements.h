#pragma once

#include <vector>

#include "venn/engine/clients/outbox.h"
#include "venn/storage/persistence.h"

namespace venn {

// The replies that wait for the log to take their writes. One flush serves them all.
class Acknowledgements {
 public:
  explicit Acknowledgements(Persistence& persistence) : persistence_(persistence) {}

  // The reply from `start` on acknowledges a write.
  void hold(Outbox& outbox, uint64_t start) {
    if (persistence_.is_logging() && outbox.await_log(start)) waiting_.push_back(&outbox);
  }
  void forget(const Outbox& outbox) { std::erase(waiting_, &outbox); }

  bool needs_flush() const { return !waiting_.empty() || persistence_.needs_flush(); }
  void flush() {
    // A job's write may have met a failed flush before its reply was whole.
    const bool is_logged = persistence_.flush() && persistence_.status().last_write_ok;
    const std::string_view refusal = is_logged ? std::string_view() : persistence_.write_refusal();
    for (Outbox* outbox : waiting_) outbox->on_log_flushed(refusal);
    waiting_.clear();
  }

 private:
  Persistence& persistence_;
  std::vector<Outbox*> waiting_;
};

}  // namespace venn
