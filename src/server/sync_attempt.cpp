#include "venn/server/sync_attempt.h"

#include <asio/connect.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/write.hpp>

namespace venn {

SyncAttempt::SyncAttempt(asio::io_context& io, Loop& loop, Engine& engine, Background& resolver,
                         Address primary)
    : io_(io),
      loop_(loop),
      engine_(engine),
      resolver_(resolver),
      primary_(std::move(primary)),
      generation_(engine.replication.role.generation()),
      handshake_(engine.config, engine.replication.history, engine.replication.upstream,
                 engine.persistence),
      socket_(io.get_executor()),
      heard_at_(engine.timer.current_steady_milliseconds()) {}

asio::awaitable<void> SyncAttempt::run() {
  co_await connect();
  while (handshake_.is_listening()) co_await exchange();
  // This may be running inside a slow script, whose data must stay.
  for (asio::steady_timer pause(io_); engine_.availability.is_busy; note_progress()) {
    pause.expires_after(std::chrono::milliseconds(Engine::kTickMilliseconds));
    co_await pause.async_wait(asio::use_awaitable);
  }
  if (handshake_.stage() == Handshake::Stage::kHasSnapshot) load_snapshot();
  Session& session = loop_.adopt(std::move(socket_), Role::kPrimary);
  session.input().append(handshake_.surplus());
  session.on_input(handshake_.surplus().size());
}

void SyncAttempt::cancel_if_stale() {
  const int64_t silence = engine_.timer.steady_milliseconds() - heard_at_;
  if (is_wanted() && silence <= engine_.config.repl_timeout * 1000) return;
  is_cancelled_ = true;
  socket_.close();
}

asio::awaitable<void> SyncAttempt::connect() {
  Lookup lookup = look_up(primary_, resolver_);
  for (asio::steady_timer pause(io_); !is_ready(lookup.done);) {
    if (is_cancelled_) throw std::runtime_error("its name could not be looked up in time");
    pause.expires_after(std::chrono::milliseconds(1));
    co_await pause.async_wait(asio::use_awaitable);
  }
  lookup.done.get();
  note_progress();
  co_await asio::async_connect(socket_, *lookup.endpoints, asio::use_awaitable);
  note_progress();
}

asio::awaitable<void> SyncAttempt::exchange() {
  constexpr size_t kReadSize = size_t{256} * 1024;
  const std::string request = handshake_.take_output();
  if (!request.empty())
    co_await asio::async_write(socket_, asio::buffer(request), asio::use_awaitable);
  received_.resize(kReadSize);
  const size_t count =
      co_await socket_.async_read_some(asio::buffer(received_), asio::use_awaitable);
  note_progress();
  handshake_.receive({received_.data(), count});
}

void SyncAttempt::load_snapshot() {
  int64_t spoke_at = heard_at_;
  const bool is_loaded = engine_.load_snapshot(handshake_, [&] {
    heard_at_ = engine_.timer.steady_milliseconds();
    // A blank line tells the primary that this replica is alive.
    if (heard_at_ - spoke_at >= 1000) {
      static_cast<void>(::send(socket_.native_handle(), "\n", 1, MSG_DONTWAIT | MSG_NOSIGNAL));
      spoke_at = heard_at_;
    }
    io_.poll();
  });
  if (!is_loaded) throw std::runtime_error("this server is shutting down");
}

// Follows every wait, so that nothing is done for a primary that is no longer this server's.
void SyncAttempt::note_progress() {
  if (!is_wanted()) throw std::runtime_error("another primary was chosen");
  heard_at_ = engine_.timer.current_steady_milliseconds();
}

}  // namespace venn
