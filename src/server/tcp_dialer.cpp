#include "venn/server/tcp_dialer.h"

#include <asio/connect.hpp>
#include <asio/read_until.hpp>

#include "venn/server/sockets.h"

namespace venn {
namespace {

// It has a loop of its own, so that none of the server's work runs while it waits.
class TcpWire final : public Wire {
 public:
  explicit TcpWire(std::chrono::milliseconds patience) : patience_(patience) {}

  bool connect(const Endpoints& endpoints) {
    asio::async_connect(socket_, endpoints,
                        [this](std::error_code error, const auto&) { has_succeeded_ = !error; });
    if (!finish()) return false;
    socket_.set_option(asio::ip::tcp::no_delay(true));
    return true;
  }

  bool send(std::string_view bytes) override {
    while (!bytes.empty()) {
      socket_.async_write_some(asio::buffer(bytes), Completion{this});
      if (!finish()) return false;
      bytes.remove_prefix(transferred_);
    }
    return true;
  }

  std::optional<std::string> receive_line() override {
    constexpr size_t kLongestLine = size_t{64} * 1024;
    constexpr std::string_view kEnding = "\r\n";
    asio::async_read_until(socket_, asio::dynamic_buffer(received_, kLongestLine), kEnding,
                           Completion{this});
    if (!finish()) return {};
    std::string line = received_.substr(0, transferred_ - kEnding.size());
    received_.erase(0, transferred_);
    return line;
  }

 private:
  struct Completion {
    void operator()(std::error_code error, size_t count) const {
      wire->has_succeeded_ = !error;
      wire->transferred_ = count;
    }

    TcpWire* wire;
  };

  // Waits for the operation that has been begun.
  bool finish() {
    has_succeeded_ = false;
    io_.restart();
    io_.run_for(patience_);
    return has_succeeded_;
  }

  std::chrono::milliseconds patience_;
  std::string received_;
  size_t transferred_ = 0;
  bool has_succeeded_ = false;
  asio::io_context io_;
  Socket socket_{io_.get_executor()};
};

}  // namespace

std::unique_ptr<Wire> TcpDialer::dial(const Address& address,
                                      std::chrono::milliseconds patience) try {
  Lookup lookup = look_up(address, resolver_);
  if (lookup.done.wait_for(patience) != std::future_status::ready) return nullptr;
  lookup.done.get();
  auto wire = std::make_unique<TcpWire>(patience);
  if (!wire->connect(*lookup.endpoints)) return nullptr;
  return wire;
} catch (const std::system_error&) {
  return nullptr;
}

}  // namespace venn
