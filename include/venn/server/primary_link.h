#pragma once

#include <memory>

#include "venn/server/connector.h"
#include "venn/server/loop.h"

namespace venn {

class SyncAttempt;

// Keeps trying to reach the primary while a link is wanted. A link that has synced becomes an
// ordinary connection.
class PrimaryLink {
 public:
  PrimaryLink(asio::io_context& io, Loop& loop, Engine& engine, Connector& connector)
      : io_(io), loop_(loop), engine_(engine), connector_(connector) {}

  void tick();

 private:
  void start(const Address& primary);
  void on_failure(const std::exception_ptr& failure);

  asio::io_context& io_;
  Loop& loop_;
  Engine& engine_;
  Connector& connector_;
  std::shared_ptr<SyncAttempt> attempt_;
  uint64_t generation_ = 0;
  int64_t retry_at_ = 0;  // steady milliseconds
  std::string last_failure_;
};

}  // namespace venn
