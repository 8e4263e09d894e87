#include "venn/server/sync_attempt.h"

#include <asio/connect.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/write.hpp>
#include <sys/socket.h>

namespace venn {
namespace {

constexpr size_t kIdLength = 40;

[[noreturn]] void fail_on_answer(std::string_view answer) {
  throw std::runtime_error("it answered " + quote(answer.substr(0, 256)) +
                           (answer.starts_with("-NOAUTH") ? "; set masterauth" : ""));
}

bool is_history_id(std::string_view id) {
  return id.size() == kIdLength &&
         id.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void move_bytes(std::string& from, size_t count, File& to) {
  to.append(std::string_view(from).substr(0, count));
  from.erase(0, count);
}

StreamPosition parse_full_resync(std::string_view answer) {
  constexpr std::string_view kPrefix = "+FULLRESYNC ";
  if (!answer.starts_with(kPrefix) || answer.size() <= kPrefix.size() + kIdLength)
    fail_on_answer(answer);
  const std::string_view id = answer.substr(kPrefix.size(), kIdLength);
  const int64_t offset = parse_integer(answer.substr(kPrefix.size() + kIdLength + 1)).value_or(-1);
  if (!is_history_id(id) || offset < 0 || offset > INT64_MAX / 2) fail_on_answer(answer);
  return {std::string(id), offset, 0};
}

}  // namespace

SyncAttempt::SyncAttempt(asio::io_context& io, Loop& loop, Address primary)
    : loop_(loop),
      engine_(loop.engine()),
      primary_(std::move(primary)),
      generation_(engine_.upstream.generation),
      resolver_(io),
      socket_(io.get_executor()),
      heard_at_(engine_.clock().steady_milliseconds()) {
  engine_.upstream.state = Upstream::State::kConnecting;
}

asio::awaitable<void> SyncAttempt::run() {
  co_await connect();
  for (const Request& request : introductions()) {
    const std::string answer = co_await ask(request);
    if (request[0] == "AUTH" && answer.starts_with('-')) fail_on_answer(answer);
  }
  const Request psync = sync_request();
  const std::string answer = co_await ask(psync);
  if (answer.starts_with("+CONTINUE") && psync[1] != "?") {
    const std::string_view id = std::string_view(answer).substr(answer.rfind(' ') + 1);
    engine_.upstream.resume(is_history_id(id) ? id : "");
    engine_.log.notice("Resumed the primary's stream");
  } else {
    const StreamPosition position = parse_full_resync(answer);
    engine_.upstream.state = Upstream::State::kSyncing;
    const std::unique_ptr<File> snapshot = engine_.persistence.make_scratch_file();
    co_await receive_snapshot(*snapshot);
    // A blank line tells the primary that this replica is alive.
    engine_.upstream.load_snapshot(*snapshot, position, [this] {
      static_cast<void>(::send(socket_.native_handle(), "\n", 1, MSG_DONTWAIT | MSG_NOSIGNAL));
    });
    engine_.log.notice("Loaded the primary's snapshot");
  }
  Session& session = loop_.adopt(std::move(socket_), Role::kPrimary);
  engine_.upstream.attach(session);
  session.input().append(received_);
  session.on_input(received_.size());
}

void SyncAttempt::cancel_if_stale() {
  if (is_wanted() &&
      engine_.timer.steady_milliseconds() - heard_at_ <= engine_.config.repl_timeout * 1000)
    return;
  resolver_.cancel();
  socket_.close();
}

std::vector<SyncAttempt::Request> SyncAttempt::introductions() const {
  const Config& config = engine_.config;
  std::vector<Request> requests;
  if (!config.masterauth.empty()) {
    requests.push_back(config.masteruser.empty()
                           ? Request{"AUTH", config.masterauth}
                           : Request{"AUTH", config.masteruser, config.masterauth});
  }
  requests.push_back(
      {"REPLCONF", "listening-port",
       std::to_string(config.replica_announce_port != 0 ? config.replica_announce_port
                                                        : config.port)});
  if (!config.replica_announce_ip.empty())
    requests.push_back({"REPLCONF", "ip-address", config.replica_announce_ip});
  requests.push_back({"REPLCONF", "capa", "eof", "capa", "psync2"});
  return requests;
}

SyncAttempt::Request SyncAttempt::sync_request() const {
  const ReplicationStream& stream = engine_.stream;
  if (!stream.is_active()) return {"PSYNC", "?", "-1"};
  return {"PSYNC", stream.id(), std::to_string(stream.offset() + 1)};
}

asio::awaitable<void> SyncAttempt::connect() {
  const std::string port = std::to_string(primary_.port);
  const auto found = co_await resolver_.async_resolve(
      primary_.host, port, asio::ip::resolver_base::numeric_service, asio::use_awaitable);
  note_progress();
  std::vector<StreamProtocol::endpoint> endpoints;
  for (const auto& entry : found) endpoints.emplace_back(entry.endpoint());
  co_await asio::async_connect(socket_, endpoints, asio::use_awaitable);
  note_progress();
}

asio::awaitable<std::string> SyncAttempt::ask(const Request& request) {
  std::string bytes;
  encode_request(bytes, std::vector<std::string_view>(request.begin(), request.end()));
  co_await asio::async_write(socket_, asio::buffer(bytes), asio::use_awaitable);
  co_return co_await read_line();
}

asio::awaitable<void> SyncAttempt::receive() {
  constexpr size_t kReadSize = size_t{256} * 1024;
  const size_t kept = received_.size();
  received_.resize(kept + kReadSize);
  const size_t count = co_await socket_.async_read_some(asio::buffer(&received_[kept], kReadSize),
                                                        asio::use_awaitable);
  received_.resize(kept + count);
  note_progress();
}

// Blank lines are a busy primary's signs of life.
asio::awaitable<std::string> SyncAttempt::read_line() {
  for (;;) {
    received_.erase(0, received_.find_first_not_of('\n'));
    if (const size_t end = received_.find("\r\n"); end != std::string::npos) {
      std::string line = received_.substr(0, end);
      received_.erase(0, end + 2);
      note_progress();
      co_return line;
    }
    if (received_.size() > RequestParser::kMaxLine) fail_on_answer(received_);
    co_await receive();
  }
}

// It comes as "$length" and that many bytes, or as "$EOF:mark" and all up to that mark.
asio::awaitable<void> SyncAttempt::receive_snapshot(File& file) {
  const std::string header = co_await read_line();
  if (header.starts_with("$EOF:") && header.size() == 5 + kIdLength) {
    // Nothing follows the mark until it has been acknowledged.
    while (!received_.ends_with(header.substr(5))) {
      move_bytes(received_, received_.size() - std::min(received_.size(), kIdLength), file);
      co_await receive();
    }
    move_bytes(received_, received_.size() - kIdLength, file);
    received_.clear();
    co_return;
  }
  const int64_t length =
      header.starts_with('$') ? parse_integer(header.substr(1)).value_or(-1) : -1;
  if (length < 0) fail_on_answer(header);
  auto missing = static_cast<size_t>(length);
  while (received_.size() < missing) {
    missing -= received_.size();
    move_bytes(received_, received_.size(), file);
    co_await receive();
  }
  move_bytes(received_, missing, file);
}

// Follows every wait, so that nothing is done for a primary that is no longer this server's.
void SyncAttempt::note_progress() {
  if (!is_wanted()) throw std::runtime_error("another primary was chosen");
  heard_at_ = engine_.clock().steady_milliseconds();
}

}  // namespace venn
