#pragma once

#include "venn/engine/dialer.h"

namespace venn::test {

class NoNetwork final : public Dialer {
 public:
  std::unique_ptr<Wire> dial(const Address& /*address*/,
                             std::chrono::milliseconds /*patience*/) override {
    return nullptr;
  }
};

}  // namespace venn::test
