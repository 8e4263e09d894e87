#include "venn/server/primary_link.h"

#include <asio/co_spawn.hpp>
#include <fmt/format.h>

#include "venn/server/sync_attempt.h"
#include "venn/storage/storage_error.h"

namespace venn {

void PrimaryLink::tick() {
  Engine& engine = loop_.engine();
  if (generation_ != engine.upstream.generation) {
    generation_ = engine.upstream.generation;
    retry_at_ = 0;
    last_failure_.clear();
  }
  if (attempt_) {
    attempt_->cancel_if_stale();
  } else if (engine.config.replicaof && engine.upstream.state == Upstream::State::kDown &&
             engine.timer.steady_milliseconds() >= retry_at_) {
    start(*engine.config.replicaof);
  }
}

void PrimaryLink::start(const Address& primary) {
  constexpr int64_t kRetryMilliseconds = 1000;
  attempt_ = std::make_shared<SyncAttempt>(io_, loop_, primary);
  asio::co_spawn(io_, attempt_->run(), [this](const std::exception_ptr& failure) {
    if (std::exchange(attempt_, nullptr)->is_wanted()) {
      retry_at_ = loop_.engine().clock().steady_milliseconds() + kRetryMilliseconds;
      failure ? on_failure(failure) : last_failure_.clear();
    }
    loop_.keep_working();
  });
}

void PrimaryLink::on_failure(const std::exception_ptr& failure) {
  Engine& engine = loop_.engine();
  engine.upstream.state = Upstream::State::kDown;
  try {
    std::rethrow_exception(failure);
  } catch (const UnfitData& error) {
    engine.upstream.halt(error.what());
  } catch (const std::runtime_error& error) {
    if (last_failure_ != error.what()) {
      const Address primary = engine.config.replicaof.value_or(Address());
      engine.log.warning(fmt::format("Cannot sync with {}, port {}, and will keep trying: {}",
                                     quote(primary.host), primary.port, error.what()));
    }
    last_failure_ = error.what();
  }
}

}  // namespace venn
