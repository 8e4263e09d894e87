#include "venn/server/primary_link.h"

#include <asio/co_spawn.hpp>
#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/server/sync_attempt.h"

namespace venn {

void PrimaryLink::tick() {
  if (engine_.availability.is_loading || engine_.availability.is_shutting_down) return;
  const ServerRole& role = engine_.replication.role;
  if (generation_ != role.generation()) {
    generation_ = role.generation();
    retry_at_ = 0;
    last_failure_.clear();
  }
  if (attempt_) {
    attempt_->cancel_if_stale();
    return;
  }
  const bool is_due =
      engine_.replication.upstream.wants_link() && engine_.timer.steady_milliseconds() >= retry_at_;
  if (const auto& primary = role.primary(); primary && is_due) start(*primary);
}

void PrimaryLink::start(const Address& primary) {
  constexpr int64_t kRetryMilliseconds = 1000;
  attempt_ = std::make_shared<SyncAttempt>(io_, loop_, engine_, connector_, primary);
  asio::co_spawn(io_, attempt_->run(), [this](const std::exception_ptr& failure) {
    if (std::exchange(attempt_, nullptr)->is_wanted()) {
      retry_at_ = engine_.timer.current_steady_milliseconds() + kRetryMilliseconds;
      failure ? on_failure(failure) : last_failure_.clear();
    }
    loop_.keep_working();
  });
}

void PrimaryLink::on_failure(const std::exception_ptr& failure) {
  Upstream& upstream = engine_.replication.upstream;
  upstream.on_failed();
  try {
    std::rethrow_exception(failure);
  } catch (const UnfitData& error) {
    upstream.halt(error.what());
  } catch (const std::runtime_error& error) {
    if (last_failure_ != error.what()) {
      const Address primary = engine_.replication.role.primary().value_or(Address());
      engine_.log.warning(fmt::format("Cannot sync with {}, port {}, and will keep trying: {}",
                                      quote(primary.host), primary.port, error.what()));
    }
    last_failure_ = error.what();
  }
}

}  // namespace venn
