#pragma once

#include "venn/engine/dialer.h"
#include "venn/server/connector.h"

namespace venn {

// As in Redis, its wires use TLS if `tls-cluster` is on.
class TcpDialer final : public Dialer {
 public:
  TcpDialer(const Config& config, Connector& connector) : config_(config), connector_(connector) {}

  std::unique_ptr<Wire> dial(const Address& address, std::chrono::milliseconds patience) override;

 private:
  const Config& config_;
  Connector& connector_;
};

}  // namespace venn
