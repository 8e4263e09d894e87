#include "venn/commands/jobs/migration.h"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "venn/resp/messages.h"
#include "venn/storage/dump.h"

namespace venn::jobs {
namespace {

// In pieces, so that a big one is never copied in order to grow.
struct Payload {
  void add(std::string_view bytes) {
    constexpr size_t kPieceSize = size_t{256} * 1024;
    if (pieces.empty() || pieces.back().size() >= kPieceSize) pieces.emplace_back();
    pieces.back() += bytes;
    size += bytes.size();
  }

  std::deque<std::string> pieces;
  size_t size = 0;
};

}  // namespace

Migration::Migration(Call& call, Conversation& target, int64_t patience_milliseconds)
    : Listener(call.shared.feed), call_(call), target_(target), patience_(patience_milliseconds) {
  for (const std::string_view key : call.command.keys.all(call.request)) watched_.insert(key);
  listen(kEveryChange & ~unsigned{kExpired | kMembersExpired});  // which the copies do too
  call.caller.unblocking = Unblocking::kNone;
}

void Migration::on_change(const Change& change) {
  if (&change.database != &call_.db.stored()) return;
  is_flushed_ |= change.event == kAboutToFlush;
  if (const auto found = watched_.find(change.key); found != watched_.end())
    changed_.insert(*found);
}

Job Migration::introduce(Texts credentials, int64_t database) {
  if (!credentials.empty()) {
    Keys auth{"AUTH"};
    auth.insert(auth.end(), credentials.begin(), credentials.end());
    target_.ask(auth);
    co_await await_answer();
    if (!is_accepted_) co_return;
  }
  target_.ask({"SELECT", Decimal(database).text()});
  co_await await_answer();
}

// Batches bound the memory, and the replies that wait while requests are still being written.
Job Migration::copy(std::span<const Item> items, bool may_replace) {
  constexpr size_t kBatchKeys = 512;
  constexpr size_t kBatchBytes = size_t{1} << 20;
  const auto is_large = [](const Item& item) { return item.value->has_pieces(); };
  if (std::ranges::any_of(items, is_large)) co_await ask_format();
  for (const Item& item : items) {
    if (is_cut_off_) co_return;
    co_await offer(item, may_replace);
    if (offered_.size() >= kBatchKeys || target_.connection().status().unsent >= kBatchBytes)
      co_await await_confirmations();
    co_await call_.pause();
  }
  co_await await_confirmations();
}

// A target that does not say, or may not be asked, gets RDB.
Job Migration::ask_format() {
  target_.ask({"INFO", "server"});
  std::optional<Answer> answer;
  co_await await(answer);
  is_venn_ = answer && answer->text.find("\r\nvenn_snapshot_format:3\r\n") != std::string::npos;
}

Job Migration::offer(const Item& item, bool may_replace) {
  const Value& value = *item.value;
  Payload payload;
  const auto add = [&](std::string_view bytes) { payload.add(bytes); };
  if (is_venn_ && value.has_pieces()) {
    Steps dumping = dump_compactly(value, add);
    while (dumping.step()) co_await call_.pause();
  } else {
    call_.check_room_for(size_of(value) * (value.is_string() ? 0 : 2));
    Dumper dumper(value, add);
    while (dumper.step()) co_await call_.pause();
  }

  const int64_t now = call_.shared.environment.clock.unix_milliseconds();
  const Decimal ttl(item.deadline ? std::max<int64_t>(*item.deadline - now, 1) : 0);
  OutgoingConnection& connection = target_.connection();
  const std::string_view verb = call_.config.cluster_enabled ? "RESTORE-ASKING" : "RESTORE";
  RequestFrame frame(std::array{verb, item.key, ttl.text()}, payload.size,
                     may_replace ? Keys{"REPLACE"} : Keys());
  connection.send(std::move(frame.head));
  for (std::string& piece : payload.pieces) connection.send(std::move(piece));
  connection.send(std::move(frame.tail));
  target_.expect_answer();
  offered_.push_back(item.key);
}

Job Migration::await_confirmations() {
  const Keys offered = std::exchange(offered_, {});
  for (const std::string_view key : offered) {
    co_await await_answer();
    if (is_accepted_) confirmed_.push_back(key);
  }
}

bool Migration::has_changed_keys() const {
  return std::ranges::any_of(confirmed_, [&](std::string_view key) { return has_changed(key); });
}

Job Migration::recall_changed() {
  const auto changed =
      std::ranges::partition(confirmed_, [&](std::string_view key) { return !has_changed(key); });
  const Keys stale(changed.begin(), changed.end());
  confirmed_.erase(changed.begin(), changed.end());
  for (const std::string_view key : stale) {
    if (call_.db.stored().find(key) != nullptr)
      note_error("TRYAGAIN A key was changed while it was being moved, and has stayed here");
  }
  co_await recall(stale);
}

Job Migration::commit() {
  if (confirmed_.empty()) co_return;
  // Its refusal should come before this end gives up.
  target_.ask({"CLUSTER", "COMMIT", Decimal(patience_ - (patience_ / 4)).text()});
  std::optional<Answer> answer;
  co_await await(answer);
  // Redis, and a server outside Cluster mode, give no such promise.
  const auto lacks_it = [](std::string_view error) {
    return error.starts_with("ERR unknown") || error == errors::kNoCluster;
  };
  if (answer && lacks_it(answer->text)) co_return;
  is_accepted_ = false;
  if (answer) judge(*answer, Answer::Type::kStatus);
  if (!is_accepted_) co_await recall(std::exchange(confirmed_, {}));
}

Job Migration::recall_all(std::string error) {
  note_error(std::move(error));
  return recall(std::exchange(confirmed_, {}));
}

Job Migration::recall(Keys keys) {
  for (const std::string_view key : keys) {
    if (call_.config.cluster_enabled) {
      target_.ask({"ASKING"});
      co_await await_answer();
    }
    target_.ask({"DEL", key});
    co_await await_answer(Answer::Type::kInteger);
  }
}

Job Migration::await_answer(Answer::Type expected) {
  is_accepted_ = false;
  std::optional<Answer> answer;
  co_await await(answer);
  if (answer) judge(*answer, expected);
}

void Migration::judge(const Answer& answer, Answer::Type expected) {
  is_accepted_ = answer.type == expected;
  if (answer.type == Answer::Type::kError) {
    note_error("ERR Target instance replied with error: " + answer.text);
  } else if (!is_accepted_) {
    note_cut_off();  // this is not a server whose word a key can rest on
  }
}

Job Migration::await(std::optional<Answer>& answer) {
  while (!is_cut_off_) {
    answer = target_.next_answer();
    if (answer) co_return;
    target_.fail_if_silent_for(patience_);
    if (call_.caller.unblocking != Unblocking::kNone) target_.fail("CLIENT UNBLOCK");
    if (!target_.failure().empty()) {
      note_cut_off();
    } else if (call_.may_wait()) {
      co_await Call::wait();
    } else {
      target_.connection().block(std::chrono::milliseconds(patience_));
    }
  }
}

void Migration::note_cut_off() {
  constexpr size_t kFitsAnySocket = 4096;
  is_cut_off_ = true;
  target_.fail("its answer made no sense");
  const OutgoingConnection::Status& status = target_.connection().status();
  if (!status.has_connected) note_error("IOERR error or timeout connecting to the client");
  note_error(fmt::format("IOERR error or timeout {} to target instance",
                         status.unsent > kFitsAnySocket ? "writing" : "reading"));
}

void Migration::note_error(std::string error) {
  if (first_error_.empty()) first_error_ = std::move(error);
}

}  // namespace venn::jobs
