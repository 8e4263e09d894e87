#include "venn/replication/handshake.h"

#include "venn/resp/request_parser.h"

namespace venn {
namespace {

constexpr size_t kIdLength = StreamPosition::kIdLength;

[[noreturn]] void fail_on_answer(std::string_view answer) {
  throw std::runtime_error("it answered " + quote(answer.substr(0, 256)) +
                           (answer.starts_with("-NOAUTH") ? "; set masterauth" : ""));
}

int64_t announced_port(const Config& config) {
  if (config.replica_announce_port != 0) return config.replica_announce_port;
  return config.tls_replication && config.tls_port != 0 ? config.tls_port : config.port;
}

StreamPosition parse_full_resync(std::string_view answer) {
  constexpr std::string_view kPrefix = "+FULLRESYNC ";
  if (!answer.starts_with(kPrefix) || answer.size() <= kPrefix.size() + kIdLength)
    fail_on_answer(answer);
  const std::string_view id = answer.substr(kPrefix.size(), kIdLength);
  const int64_t offset = parse_integer(answer.substr(kPrefix.size() + kIdLength + 1)).value_or(-1);
  if (!StreamPosition::is_id(id) || offset < 0 || offset > INT64_MAX / 2) fail_on_answer(answer);
  return {std::string(id), offset, 0};
}

}  // namespace

Handshake::Handshake(const Config& config, const History& history, Upstream& upstream,
                     Persistence& persistence)
    : upstream_(upstream), persistence_(persistence) {
  if (!config.masterauth.empty()) {
    unanswered_.push_back(config.masteruser.empty()
                              ? Request{"AUTH", config.masterauth}
                              : Request{"AUTH", config.masteruser, config.masterauth});
  }
  unanswered_.push_back({"REPLCONF", "listening-port", std::to_string(announced_port(config))});
  if (!config.replica_announce_ip.empty())
    unanswered_.push_back({"REPLCONF", "ip-address", config.replica_announce_ip});
  // Each primary knows one of the last two: the first is what Venn 0.2 listens for.
  unanswered_.push_back({"REPLCONF", "capa", "eof", "capa", "psync2", "capa", "venn", "capa",
                         std::string(kVennCapability)});
  // Without this Valkey keeps to RDB 11, and fails the sync if a hash has a field that expires.
  unanswered_.push_back({"REPLCONF", "version", "9.0.0"});
  if (config.cluster_enabled) unanswered_.push_back({"REPLCONF", "cluster", "yes"});
  const std::string& id = upstream.is_handing_over() ? history.id() : history.best_known_id();
  unanswered_.push_back(history.is_active()
                            ? Request{"PSYNC", id, std::to_string(history.offset() + 1)}
                            : Request{"PSYNC", "?", "-1"});
  if (upstream.is_handing_over()) unanswered_.back().emplace_back("FAILOVER");
  upstream_.on_connecting();
  send_next_request();
}

void Handshake::send_next_request() {
  const Request& request = unanswered_.front();
  if (request[0] == "PSYNC" && upstream_.is_handing_over()) upstream_.on_offered();
  encode_request(output_, std::vector<std::string_view>(request.begin(), request.end()));
}

void Handshake::receive(std::string_view bytes) {
  input_ += bytes;
  while (stage_ == Stage::kTalking) {
    const auto line = take_line();
    if (!line) return;
    unanswered_.empty() ? on_snapshot_header(*line) : on_answer(*line);
  }
  if (stage_ == Stage::kReceiving) store_snapshot_bytes();
}

// Blank lines are a busy primary's signs of life.
std::optional<std::string> Handshake::take_line() {
  input_.erase(0, input_.find_first_not_of('\n'));
  const size_t end = input_.find("\r\n");
  if (end == std::string::npos) {
    if (input_.size() > RequestParser::kMaxLine) fail_on_answer(input_);
    return {};
  }
  std::string line = input_.substr(0, end);
  input_.erase(0, end + 2);
  return line;
}

// An older primary may refuse an introduction, and still serve.
void Handshake::on_answer(const std::string& answer) {
  const Request request = std::move(unanswered_.front());
  unanswered_.pop_front();
  if (request[0] == "REPLCONF" && request[1] == "cluster")
    upstream_.primary_hands_over = answer.starts_with('+');
  const bool is_vital = unanswered_.empty() || request[0] == "AUTH";
  if (is_vital && answer.starts_with('-')) {
    upstream_.on_refused();
    fail_on_answer(answer);
  }
  unanswered_.empty() ? on_sync_answer(answer, request[1] != "?") : send_next_request();
}

void Handshake::on_sync_answer(std::string_view answer, bool may_resume) {
  if (may_resume && answer.starts_with("+CONTINUE")) {
    const std::string_view id = answer.substr(answer.rfind(' ') + 1);
    upstream_.on_resumed(StreamPosition::is_id(id) ? id : "");
    stage_ = Stage::kDone;
    return;
  }
  position_ = parse_full_resync(answer);
  upstream_.on_receiving_snapshot();
  snapshot_ = persistence_.make_scratch_file();
}

void Handshake::on_snapshot_header(std::string_view header) {
  constexpr std::string_view kMarked = "$EOF:";
  stage_ = Stage::kReceiving;
  if (header.starts_with(kMarked) && header.size() == kMarked.size() + kIdLength) {
    eof_mark_ = header.substr(kMarked.size());
    return;
  }
  const int64_t length =
      header.starts_with('$') ? parse_integer(header.substr(1)).value_or(-1) : -1;
  if (length < 0) fail_on_answer(header);
  missing_ = static_cast<size_t>(length);
}

void Handshake::store_snapshot_bytes() {
  const bool is_marked = !eof_mark_.empty();
  // The last bytes so far may turn out to be the mark.
  const size_t count = is_marked ? input_.size() - std::min(input_.size(), eof_mark_.size())
                                 : std::min(input_.size(), missing_);
  snapshot_->append(std::string_view(input_).substr(0, count));
  input_.erase(0, count);
  if (!is_marked) missing_ -= count;
  if (is_marked ? input_ != eof_mark_ : missing_ > 0) return;
  if (is_marked) input_.clear();  // nothing follows the mark until it has been acknowledged
  stage_ = Stage::kHasSnapshot;
}

void Handshake::load_snapshot(const LoadProgress& on_progress) {
  position_.database = persistence_.import_snapshot(*snapshot_, position_, on_progress);
  upstream_.on_snapshot_loaded(position_);
  stage_ = Stage::kDone;
}

}  // namespace venn
