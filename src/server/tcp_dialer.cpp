#include "venn/server/tcp_dialer.h"

#include <array>

#include <asio/co_spawn.hpp>

namespace venn {
namespace {

// It has a loop of its own, so that none of the server's work runs while it waits.
class TcpWire final : public Wire {
 public:
  explicit TcpWire(std::chrono::milliseconds patience) : patience_(patience) {}
  ~TcpWire() override { stream_.close(); }

  bool connect(Connector& connector, const Address& address, bool uses_tls) {
    return finish(connector.connect(stream_, address, uses_tls));
  }

  // In parts, so that the patience applies to each and not to the whole.
  bool send(std::string_view bytes) override {
    for (size_t at = 0; at < bytes.size(); at += kPartSize) {
      if (!finish(stream_.write(bytes.substr(at, kPartSize)))) return false;
    }
    return true;
  }

  std::optional<std::string> receive_line() override {
    constexpr std::string_view kEnding = "\r\n";
    while (received_.find(kEnding) == std::string::npos) {
      if (received_.size() >= kPartSize || !finish(receive_more())) return {};
    }
    std::string line = received_.substr(0, received_.find(kEnding));
    received_.erase(0, line.size() + kEnding.size());
    return line;
  }

 private:
  static constexpr size_t kPartSize = size_t{64} * 1024;

  asio::awaitable<void> receive_more() {
    std::array<char, 512> space;
    const size_t count = co_await stream_.read_some(space);
    received_.append(space.data(), count);
  }

  bool finish(asio::awaitable<void> work) {
    has_succeeded_ = false;
    asio::co_spawn(io_, std::move(work),
                   [this](const std::exception_ptr& failure) { has_succeeded_ = !failure; });
    io_.restart();
    io_.run_for(patience_);
    return has_succeeded_;
  }

  std::chrono::milliseconds patience_;
  std::string received_;
  bool has_succeeded_ = false;
  asio::io_context io_;
  Stream stream_{io_};
};

}  // namespace

std::unique_ptr<Wire> TcpDialer::dial(const Address& address,
                                      std::chrono::milliseconds patience) try {
  auto wire = std::make_unique<TcpWire>(patience);
  if (!wire->connect(connector_, address, config_.tls_cluster)) return nullptr;
  return wire;
} catch (const std::system_error&) {
  return nullptr;
}

}  // namespace venn
