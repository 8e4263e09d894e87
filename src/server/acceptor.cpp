#include "venn/server/acceptor.h"

#include <asio/co_spawn.hpp>
#include <fmt/format.h>

namespace venn {

void Acceptor::receive(Socket socket, bool uses_tls) {
  if (!uses_tls) {
    admit(SocketStream(std::move(socket)));
    return;
  }
  try {
    begin_handshake(std::move(socket));
  } catch (const std::runtime_error& error) {
    engine_.log.warning(error.what());
  }
  drop_laggards();
}

void Acceptor::begin_handshake(Socket socket) {
  auto session = tls_.accept(socket.native_handle());
  const auto arrival = std::make_shared<Arrival>(
      Arrival{SocketStream(std::move(socket)), engine_.timer.current_steady_milliseconds()});
  arrivals_.emplace(++last_number_, arrival);
  const auto on_end = [this, arrival, number = last_number_](const std::exception_ptr& failure) {
    if (arrivals_.erase(number) == 0) return;  // it was dropped
    try {
      if (failure) std::rethrow_exception(failure);
      admit(std::move(arrival->stream));
    } catch (const std::runtime_error& error) {
      report_failure(arrival->stream, error.what());
    }
  };
  asio::co_spawn(io_, arrival->stream.start_tls(std::move(session)), on_end);
}

void Acceptor::admit(SocketStream stream) {
  try {
    loop_.adopt(std::move(stream), Role::kClient);
  } catch (const std::system_error& gone) {
    engine_.log.verbose(fmt::format("A client left as it arrived: {}", gone.what()));
  }
}

// Handshakes share the clients' descriptors. A few more let a client hear that the server is full.
void Acceptor::drop_laggards() {
  constexpr int64_t kSpare = 8;
  const Config& config = engine_.config;
  const int64_t vacancies = config.maxclients - std::ssize(engine_.clients.all());
  const int64_t most = std::max<int64_t>(vacancies, 0) + kSpare;
  while (!arrivals_.empty()) {
    Arrival& oldest = *arrivals_.begin()->second;
    const int64_t waited = engine_.timer.current_steady_milliseconds() - oldest.arrived_at;
    const bool is_late = waited >= config.tls_handshake_timeout * 1000;
    if (!is_late && std::ssize(arrivals_) <= most) return;
    report_failure(oldest.stream,
                   is_late ? "it timed out" : "newer connections need its place under maxclients");
    oldest.stream.close();
    arrivals_.erase(arrivals_.begin());
  }
}

// Anyone who reaches the port can fail, so only one failure a second is worth a warning. A probe
// that connects and leaves is worth none.
void Acceptor::report_failure(SocketStream& stream, std::string_view cause) {
  const int64_t now = engine_.timer.current_steady_milliseconds();
  const bool has_left =
      stream.tls() != nullptr && stream.tls()->state() == TlsSession::State::kEnded;
  const bool warns = !has_left && now >= next_warning_at_;
  if (warns) next_warning_at_ = now + 1000;
  engine_.log.write(
      warns ? LogLevel::kWarning : LogLevel::kVerbose,
      fmt::format("The handshake with {} failed: {}", describe_peer(stream.socket()), cause));
}

}  // namespace venn
