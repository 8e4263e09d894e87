#pragma once

#include <optional>
#include <string>

#include "venn/replication/stream.h"

namespace venn {

// This server's side of following a primary. Whoever has sockets makes the link, as `state` asks.
class Upstream {
 public:
  enum class State : uint8_t {
    kDown,  // a link is wanted, if there is a primary
    kConnecting,
    kSyncing,
    kUp,
    kHalted,  // by data that Venn lacks; trying again would only find it again
  };
  // A planned switch, as far as it has led to this server's present role.
  enum class Switchover : uint8_t {
    kNone,
    kBegun,    // it follows its former replica, which has not been asked to lead yet
    kOffered,  // that has been asked, and may be leading
    kRefused,
    kAccepted,
    kPromoted,  // its former primary has asked it to lead
  };

  Upstream(const Config& config, Clock& clock, ServerRole& role, History& history,
           Replicas& replicas, ReplicationStream& stream, Log& log)
      : config_(config),
        clock_(clock),
        role_(role),
        history_(history),
        replicas_(replicas),
        stream_(stream),
        log_(log) {}

  State state() const { return state_; }
  bool is_up() const { return state_ == State::kUp; }
  bool wants_link() const { return role_.is_replica() && state_ == State::kDown; }
  // Null unless it is up.
  const PeerConnection* link() const { return link_; }
  std::optional<int64_t> down_since() const { return down_since_; }  // steady milliseconds
  const std::string& halt_cause() const { return halt_cause_; }

  // Hangs up. True once all that had arrived is applied, and until then it is to be asked again.
  bool drain();
  // Follows another primary, or none. The link should be drained first.
  void follow(std::optional<Address> primary);
  // Follows a replica of this server's, and asks it to become a primary.
  void hand_over_to(const Address& replica);
  // The other end of that.
  void take_over();
  Switchover switchover() const { return switchover_; }
  bool is_handing_over() const {
    return switchover_ == Switchover::kBegun || switchover_ == Switchover::kOffered;
  }
  // Asks the primary to hand over to this server within that time. The link must be up.
  void ask_to_lead(int64_t milliseconds);
  void halt(std::string_view cause);

  // The course of an attempt to sync.
  void on_connecting() { state_ = State::kConnecting; }
  void on_offered() { switchover_ = Switchover::kOffered; }
  void on_refused();
  void on_receiving_snapshot();
  void on_failed() { state_ = State::kDown; }
  void on_snapshot_loaded(const StreamPosition& position);
  void on_resumed(std::string_view primary_id);
  void attach(PeerConnection& link);
  void detach(const PeerConnection& link);

  // Counts a request from the primary once it has taken effect: a transaction's, at its end.
  // `database` is the one that the next request runs in.
  void on_applied(const PeerConnection& link, Texts request, std::string_view bytes,
                  bool is_in_transaction, size_t database);
  void acknowledge();
  void each_second();

  // Whether the primary that answered last is a Venn in Cluster mode, which can be asked to lead.
  bool primary_hands_over = false;
  // Whether Sentinel should choose this replica before any other.
  bool is_candidate = false;

 private:
  void on_accepted();
  void drop_link();

  const Config& config_;
  Clock& clock_;
  ServerRole& role_;
  History& history_;
  Replicas& replicas_;
  ReplicationStream& stream_;
  Log& log_;
  State state_ = State::kDown;
  Switchover switchover_ = Switchover::kNone;
  PeerConnection* link_ = nullptr;
  std::optional<int64_t> down_since_;
  std::string halt_cause_;
  std::string unapplied_;  // the start of a transaction
  Reach unapplied_reach_;
  bool was_skipping_at_halt_ = false;
};

}  // namespace venn
