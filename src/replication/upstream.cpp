#include "venn/replication/upstream.h"

#include <fmt/format.h>

#include "venn/resp/request_parser.h"
#include "venn/storage/foreign/portability.h"

namespace venn {

bool Upstream::drain() {
  if (link_ != nullptr) link_->close();
  return link_ == nullptr || !link_->is_open();
}

void Upstream::follow(std::optional<Address> primary) {
  if (!primary && role_.is_replica()) history_.fork();
  log_.notice(primary ? fmt::format("Following the primary {}, port {}", quote(primary->host),
                                    primary->port)
                      : "Now a primary");
  role_.change(std::move(primary));
  drop_link();
  state_ = State::kDown;
  switchover_ = Switchover::kNone;
  primary_hands_over = is_candidate = false;
  down_since_.reset();
  // Replicas reconnect to learn the new history, and mostly resume.
  replicas_.close_all();
}

void Upstream::hand_over_to(const Address& replica) {
  follow(replica);
  switchover_ = Switchover::kBegun;
}

void Upstream::take_over() {
  follow({});
  switchover_ = Switchover::kPromoted;
}

void Upstream::ask_to_lead(int64_t milliseconds) {
  log_.notice("Asking the primary to hand over to this server");
  std::string bytes;
  encode_request(bytes, {"REPLCONF", "FAILOVER", std::to_string(milliseconds)});
  link_->send(bytes);
}

void Upstream::halt(std::string_view cause) {
  log_.warning(fmt::format("Replication has stopped: {}", cause));
  drop_link();
  state_ = State::kHalted;
  halt_cause_ = cause;
  was_skipping_at_halt_ = config_.skip_foreign_types;
  // Part of a transaction may have been applied, and resuming would only meet the cause again.
  history_.disown();
}

void Upstream::drop_link() {
  if (link_ == nullptr) return;
  std::exchange(link_, nullptr)->abort();
  unapplied_.clear();
  unapplied_reach_ = {};
  state_ = State::kDown;
  down_since_ = clock_.steady_milliseconds();
}

void Upstream::on_refused() {
  if (is_handing_over()) switchover_ = Switchover::kRefused;
}

void Upstream::on_accepted() {
  if (is_handing_over()) switchover_ = Switchover::kAccepted;
}

void Upstream::on_receiving_snapshot() {
  state_ = State::kSyncing;
  on_accepted();
}

void Upstream::on_snapshot_loaded(const StreamPosition& position) {
  replicas_.close_all();
  history_.restart(position);
  log_.notice("Loaded the primary's snapshot");
}

void Upstream::on_resumed(std::string_view primary_id) {
  log_.notice("Resumed the primary's stream");
  on_accepted();
  history_.note_known();
  if (primary_id.empty() || primary_id == history_.id()) return;
  history_.fork(std::string(primary_id));
  replicas_.close_all();
}

void Upstream::attach(PeerConnection& link) {
  link_ = &link;
  state_ = State::kUp;
  acknowledge();
}

void Upstream::detach(const PeerConnection& link) {
  if (&link != link_) return;
  log_.notice("The link to the primary is down");
  drop_link();
}

void Upstream::on_applied(const PeerConnection& link, Texts request, std::string_view bytes,
                          bool is_in_transaction, size_t database) {
  if (&link != link_) return;
  if (!request.empty()) unapplied_reach_.narrow_to(reach_of(request));
  if (is_in_transaction) {
    unapplied_ += bytes;
    return;
  }
  const Reach reach = std::exchange(unapplied_reach_, {});
  if (!unapplied_.empty()) stream_.pass_on(std::exchange(unapplied_, {}), reach);
  stream_.pass_on(bytes, reach);
  history_.set_database(database);
}

void Upstream::acknowledge() {
  if (link_ == nullptr) return;
  std::string bytes;
  const std::string offset = std::to_string(history_.offset());
  std::vector<std::string_view> words = {"REPLCONF", "ACK", offset};
  // Redis and Valkey pass over what follows the offset.
  if (replicas_.has_foreign_follower()) words.insert(words.end(), {"RELAYS-FOREIGN", "yes"});
  encode_request(bytes, words);
  link_->send(bytes);
}

void Upstream::each_second() {
  if (state_ == State::kHalted && config_.skip_foreign_types && !was_skipping_at_halt_)
    state_ = State::kDown;
  if (link_ == nullptr) return;
  if (clock_.steady_milliseconds() - link_->heard_at() <= config_.repl_timeout * 1000) {
    acknowledge();
    return;
  }
  log_.warning("The primary timed out");
  drain();
}

}  // namespace venn
