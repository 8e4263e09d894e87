#pragma once

#include "venn/outgoing/dialer.h"

namespace venn::test {

class NoNetwork final : public Dialer {
 public:
  std::unique_ptr<OutgoingConnection> dial(const Address& /*address*/, Mode /*mode*/) override {
    return std::make_unique<DeadConnection>();
  }
  bool is_own_host(const std::string& /*host*/, Names /*names*/) override { return false; }

 private:
  class DeadConnection final : public OutgoingConnection {
    Status& status() override { return status_; }
    void send(std::string /*bytes*/) override {}
    void block(std::chrono::milliseconds /*longest*/) override {}

    Status status_{false, "there is no network", "", 0, 0};
  };
};

}  // namespace venn::test
