#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "venn/config/config.h"

namespace venn {

// A connection to another server that blocks the thread. After a failure it is of no more use.
class Wire {
 public:
  virtual ~Wire() = default;

  virtual bool send(std::string_view bytes) = 0;
  // Without its line ending.
  virtual std::optional<std::string> receive_line() = 0;
};

// Opens wires. Tests replace it.
class Dialer {
 public:
  virtual ~Dialer() = default;

  // Null on failure. No one wait, here or on the wire, lasts longer than `patience`.
  virtual std::unique_ptr<Wire> dial(const Address& address,
                                     std::chrono::milliseconds patience) = 0;
};

}  // namespace venn
