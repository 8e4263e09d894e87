#include "venn/server/tcp_dialer.h"

#include <algorithm>
#include <array>
#include <deque>

#include <asio/co_spawn.hpp>
#include <asio/ip/udp.hpp>

namespace venn {
namespace {

// What a connection's operations work on. It lasts until the last of them has ended.
class ConnectionWork : public std::enable_shared_from_this<ConnectionWork> {
 public:
  ConnectionWork(asio::io_context& io, std::function<void()> on_step)
      : stream_(io), on_step_(std::move(on_step)) {}

  void start(Connector& connector, const Address& address, bool uses_tls) {
    const auto on_end = [self = shared_from_this()](const std::exception_ptr& end) {
      self->note_end(end);
    };
    asio::co_spawn(stream_.socket().get_executor(), connect_and_read(connector, address, uses_tls),
                   on_end);
  }

  void send(std::string bytes) {
    status.unsent += bytes.size();
    const bool can_join = !queued_.empty() && queued_.back().size() + bytes.size() <= kPartSize;
    if (can_join) {
      queued_.back().append(bytes);
    } else {
      queued_.push_back(std::move(bytes));
    }
    start_writing();
  }

  void close() {
    on_step_ = nullptr;
    stream_.close();
  }

  OutgoingConnection::Status status;

 private:
  static constexpr size_t kPartSize = size_t{64} * 1024;

  asio::awaitable<void> connect_and_read(Connector& connector, Address address, bool uses_tls) {
    co_await connector.connect(stream_, std::move(address), uses_tls);
    status.has_connected = true;
    start_writing();
    std::array<char, 4096> space;
    while (status.received.size() <= OutgoingConnection::kMostReceived) {
      note_step();
      const size_t count = co_await stream_.read_some(space);
      status.received.append(space.data(), count);
    }
    throw std::runtime_error("it sent more than any answer needs");
  }

  // A failed write is left for the reader to find, after the answers that came before it.
  void start_writing() {
    if (!status.has_connected || std::exchange(is_writing_, true)) return;
    asio::co_spawn(stream_.socket().get_executor(), write_queued(),
                   [self = shared_from_this()](const std::exception_ptr& /*failure*/) {});
  }

  // In parts, so that a slow link shows its progress.
  asio::awaitable<void> write_queued() {
    while (!queued_.empty()) {
      const std::string piece = std::move(queued_.front());
      queued_.pop_front();
      for (size_t at = 0; at < piece.size(); at += kPartSize) {
        const std::string_view part = std::string_view(piece).substr(at, kPartSize);
        co_await stream_.write(part);
        status.unsent -= part.size();
        ++status.steps;
      }
    }
    is_writing_ = false;
  }

  void note_end(const std::exception_ptr& end) try {
    std::rethrow_exception(end);
  } catch (const std::runtime_error& error) {
    if (status.failure.empty()) status.failure = error.what();
    stream_.close();
    note_step();
  }

  void note_step() {
    ++status.steps;
    if (on_step_) on_step_();
  }

  SocketStream stream_;
  std::function<void()> on_step_;
  std::deque<std::string> queued_;
  bool is_writing_ = false;
};

class TcpConnection final : public OutgoingConnection {
 public:
  // For a blocking connection: a loop of its own, so that none of the server's work runs while it
  // waits.
  TcpConnection()
      : own_loop_(std::make_unique<asio::io_context>()),
        work_(std::make_shared<ConnectionWork>(*own_loop_, nullptr)) {}
  TcpConnection(asio::io_context& io, const std::function<void()>& on_step)
      : work_(std::make_shared<ConnectionWork>(io, on_step)) {}
  TcpConnection(const TcpConnection&) = delete;
  TcpConnection& operator=(const TcpConnection&) = delete;
  ~TcpConnection() override { work_->close(); }

  ConnectionWork& work() { return *work_; }
  Status& status() override { return work_->status; }
  void send(std::string bytes) override { work_->send(std::move(bytes)); }
  void block(std::chrono::milliseconds longest) override { own_loop_->run_one_for(longest); }

 private:
  std::unique_ptr<asio::io_context> own_loop_;
  std::shared_ptr<ConnectionWork> work_;
};

std::vector<asio::ip::address> addresses_of(asio::io_context& io, const std::string& host,
                                            Dialer::Names names) {
  const auto flags = names == Dialer::Names::kSkip ? asio::ip::resolver_base::numeric_host
                                                   : asio::ip::resolver_base::flags();
  std::error_code has_none;
  std::vector<asio::ip::address> addresses;
  for (const auto& entry : asio::ip::tcp::resolver(io).resolve(host, "0", flags, has_none))
    addresses.push_back(entry.endpoint().address());
  return addresses;
}

bool is_on_this_machine(asio::io_context& io, const asio::ip::address& address) try {
  const asio::ip::udp::socket bound(io, asio::ip::udp::endpoint(address, 0));
  return true;
} catch (const std::system_error&) {
  return false;
}

}  // namespace

std::unique_ptr<OutgoingConnection> TcpDialer::dial(const Address& address, Mode mode) {
  auto connection =
      mode == Mode::kBlocking
          ? std::make_unique<TcpConnection>()
          : std::make_unique<TcpConnection>(io_, mode == Mode::kAwaited ? wake_jobs : nullptr);
  connection->work().start(connector_, address, config_.tls_cluster);
  return connection;
}

bool TcpDialer::is_own_host(const std::string& host, Names names) {
  std::vector<asio::ip::address> bound;
  for (std::string name : config_.bind) {
    if (name.starts_with('-')) name.erase(0, 1);
    if (name.ends_with('*')) name = name == "*" ? "0.0.0.0" : "::";
    std::ranges::copy(addresses_of(io_, name, names), std::back_inserter(bound));
  }
  for (const asio::ip::address& address : addresses_of(io_, host, names)) {
    const auto covers = [&](const asio::ip::address& listened) {
      const bool is_wildcard = listened.is_unspecified() && listened.is_v4() == address.is_v4();
      return listened == address || (is_wildcard && is_on_this_machine(io_, address));
    };
    if (std::ranges::any_of(bound, covers)) return true;
  }
  return false;
}

}  // namespace venn
