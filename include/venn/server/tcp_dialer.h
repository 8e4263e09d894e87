#pragma once

#include "venn/engine/dialer.h"
#include "venn/storage/background.h"

namespace venn {

class TcpDialer final : public Dialer {
 public:
  explicit TcpDialer(Background& resolver) : resolver_(resolver) {}

  std::unique_ptr<Wire> dial(const Address& address, std::chrono::milliseconds patience) override;

 private:
  Background& resolver_;
};

}  // namespace venn
