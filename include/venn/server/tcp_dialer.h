#pragma once

#include <functional>

#include "venn/outgoing/dialer.h"
#include "venn/server/connector.h"

namespace venn {

// As in Redis, its connections use TLS if `tls-cluster` is on.
class TcpDialer final : public Dialer {
 public:
  TcpDialer(asio::io_context& io, const Config& config, Connector& connector)
      : io_(io), config_(config), connector_(connector) {}

  std::unique_ptr<OutgoingConnection> dial(const Address& address, Mode mode) override;
  bool is_own_host(const std::string& host, Names names) override;

  // Called after each step of an awaited connection.
  std::function<void()> wake_jobs;

 private:
  asio::io_context& io_;
  const Config& config_;
  Connector& connector_;
};

}  // namespace venn
