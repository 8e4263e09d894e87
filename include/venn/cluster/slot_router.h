#pragma once

#include "venn/cluster/layout.h"
#include "venn/engine/execution/availability.h"
#include "venn/engine/execution/router.h"

namespace venn::cluster {

// Serves a request here, or says where to send it, as a node of Redis Cluster would.
class SlotRouter final : public Router {
 public:
  SlotRouter(const Config& config, const Availability& availability, Layout& layout,
             Keyspace& keyspace)
      : config_(config),
        availability_(availability),
        layout_(layout),
        database_(keyspace[0]),
        locks_(keyspace.shared().locks) {}

  bool check(const Caller& caller, const Request& request) override;
  std::optional<HashSlot> check_in_script(const Caller& caller, const Request& request) override;
  std::optional<HashSlot> slot_for(const Caller& caller, const Request& request) const override;

 private:
  enum class Verdict : uint8_t {
    kHere,
    kWait,
    kMoved,
    kAsk,
    kTryAgain,
    kCrossSlot,
    kUnowned,
    kDown
  };

  // What matters about the keys of a request or a transaction.
  struct Survey {
    std::optional<HashSlot> slot;
    std::string_view first_key;
    bool crosses_slots = false;
    // These four are kept only for a slot that is moving.
    bool has_several_keys = false;
    bool has_present_keys = false;
    bool has_missing_keys = false;
    bool has_departing_keys = false;
  };

  void add(Survey& survey, const Caller& caller, const Command& command, Texts words) const;
  Verdict judge(const Survey& survey, const Caller& caller, Routing routing, unsigned flags) const;
  [[noreturn]] void refuse(Verdict verdict, HashSlot slot, const Caller& caller) const;

  const Config& config_;
  const Availability& availability_;
  Layout& layout_;
  Database& database_;
  const LockTable& locks_;
};

}  // namespace venn::cluster
