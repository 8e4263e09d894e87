#include "venn/server/sync_attempt.h"

#include <asio/steady_timer.hpp>
#include <asio/use_awaitable.hpp>

namespace venn {

SyncAttempt::SyncAttempt(asio::io_context& io, Loop& loop, Engine& engine, Connector& connector,
                         Address primary)
    : io_(io),
      loop_(loop),
      engine_(engine),
      connector_(connector),
      primary_(std::move(primary)),
      generation_(engine.replication.role.generation()),
      handshake_(engine.config, engine.replication.history, engine.replication.upstream,
                 engine.persistence),
      stream_(io),
      heard_at_(engine.timer.current_steady_milliseconds()) {}

asio::awaitable<void> SyncAttempt::run() {
  co_await connector_.connect(stream_, primary_, engine_.config.tls_replication);
  note_progress();
  while (handshake_.is_listening()) co_await exchange();
  // This may be running inside a slow script, whose data must stay.
  for (asio::steady_timer pause(io_); engine_.availability.is_busy; note_progress()) {
    pause.expires_after(std::chrono::milliseconds(Engine::kTickMilliseconds));
    co_await pause.async_wait(asio::use_awaitable);
  }
  if (handshake_.stage() == Handshake::Stage::kHasSnapshot) load_snapshot();
  Session& session = loop_.adopt(std::move(stream_), Role::kPrimary);
  session.input().append(handshake_.surplus());
  session.on_input(0);  // they were counted as they came
}

void SyncAttempt::cancel_if_stale() {
  const int64_t silence = engine_.timer.steady_milliseconds() - heard_at_;
  if (is_wanted() && silence <= engine_.config.repl_timeout * 1000) return;
  stream_.close();
}

asio::awaitable<void> SyncAttempt::exchange() {
  constexpr size_t kReadSize = size_t{256} * 1024;
  const std::string request = handshake_.take_output();
  if (!request.empty()) co_await stream_.write(request);
  received_.resize(kReadSize);
  const size_t count = co_await stream_.read_some(received_);
  note_progress();
  engine_.stats.bytes_in += count;
  engine_.stats.bytes_from_primary += count;
  handshake_.receive({received_.data(), count});
}

void SyncAttempt::load_snapshot() {
  int64_t spoke_at = heard_at_;
  const bool is_loaded = engine_.load_snapshot(handshake_, [&] {
    heard_at_ = engine_.timer.steady_milliseconds();
    if (heard_at_ - spoke_at >= 1000) {
      send_sign_of_life();
      spoke_at = heard_at_;
    }
    io_.poll();
  });
  if (!is_loaded) throw std::runtime_error("this server is shutting down");
}

// A link that cannot take even a blank line is lost, and the next attempt resumes.
void SyncAttempt::send_sign_of_life() {
  const std::string_view blank_line = "\n";
  std::error_code error;
  if (stream_.write_some({&blank_line, 1}, error) == 0) stream_.hang_up();
}

// Follows every wait, so that nothing is done for a primary that is no longer this server's.
void SyncAttempt::note_progress() {
  if (!is_wanted()) throw std::runtime_error("another primary was chosen");
  heard_at_ = engine_.timer.current_steady_milliseconds();
}

}  // namespace venn
