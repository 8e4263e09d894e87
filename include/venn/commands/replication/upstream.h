#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "venn/config/config.h"
#include "venn/storage/persistence.h"

namespace venn {

class Engine;
class Session;

// This server's side of following a primary. The server layer makes the link, as `state` asks.
class Upstream {
 public:
  enum class State : uint8_t {
    kDown,  // a link is wanted, if there is a primary
    kConnecting,
    kSyncing,
    kUp,
    kHalted,  // by data that Venn lacks; trying again would only find it again
  };

  explicit Upstream(Engine& engine) : engine_(engine) {}

  // Follows another primary, or none.
  void follow(std::optional<Address> primary);
  void halt(std::string_view cause);

  // The two ways in which a sync ends. Loading throws StorageError, and then changes nothing.
  void load_snapshot(File& snapshot, StreamPosition position,
                     const std::function<void()>& on_progress);
  void resume(std::string_view primary_id);
  void attach(Session& primary);
  void detach(Session& session);

  // Counts a request from the primary once it has taken effect: a transaction's, at its end.
  void on_applied(std::string_view bytes);
  void acknowledge();
  void each_second();

  bool is_up() const { return state == State::kUp; }
  const Session* session() const { return primary_; }

  State state = State::kDown;
  // Rises with each change of primary, so that a link to an earlier one knows to give up.
  uint64_t generation = 0;
  std::optional<int64_t> down_since;  // steady milliseconds
  std::string halt_cause;

 private:
  void drop_link();

  Engine& engine_;
  Session* primary_ = nullptr;
  std::string unapplied_;
  bool was_skipping_at_halt_ = false;
};

}  // namespace venn
