#include "venn/engine/clients/pipeline.h"

#include "venn/db/prefetch.h"

namespace venn {
namespace {

// Pipelines mostly repeat one command, and comparing is quicker than looking it up again.
bool names_same_command(const Request& previous, std::string_view name) {
  const Command* command = previous.command;
  return command != nullptr && command->container == nullptr && command->subcommands.empty() &&
         same_bytes(previous.words[0], name);
}

}  // namespace

bool Pipeline::parse_batch(const CommandTable& commands, const Database& database,
                           const RequestLimits& limits, Sender sender) {
  words_.clear();
  batch_.clear();
  next_ = 0;

  // The next request may be the AUTH that lifts the limits for those after it.
  const size_t most = limits.authenticated ? kMaxPrefetched : 1;
  // Adding to the words of a long request would copy them all.
  constexpr size_t kManyWords = 4096;
  std::array<size_t, kMaxPrefetched + 1> word_starts{};
  try {
    while (!error_ && batch_.size() < most && words_.size() < kManyWords) {
      const std::span<char> unread = input_.unread();
      const size_t length = parser_.parse(unread, limits, words_);
      if (length == 0) {
        input_.expect(parser_.expected_size({unread.data(), unread.size()}));
        break;
      }
      input_.consume(length);
      batch_.push_back({nullptr, {}, {unread.data(), length}});
      word_starts[batch_.size()] = words_.size();
    }
  } catch (const ProtocolError& error) {
    error_ = error;
  }
  if (batch_.empty() && error_) throw ProtocolError(*error_);

  const bool has_renames = !commands.renames().empty();
  for (size_t i = 0; i < batch_.size(); ++i) {
    Request& request = batch_[i];
    const auto words =
        std::span(words_).subspan(word_starts[i], word_starts[i + 1] - word_starts[i]);
    request.words = words;
    if (words.empty()) continue;
    if (has_renames) {
      request.command = commands.resolve_sent(words, sender);
    } else {
      const bool repeats = i > 0 && names_same_command(batch_[i - 1], words[0]);
      request.command = repeats ? batch_[i - 1].command : commands.resolve(words);
    }
  }
  if (batch_.size() > 1) prefetch(database);
  return !batch_.empty();
}

void Pipeline::release() {
  if (has_request()) return;
  words_ = std::vector<std::string_view>();
  batch_ = std::vector<Request>();
  next_ = 0;
  input_.trim();
}

void Pipeline::prefetch(const Database& database) const {
  std::array<Lookup, kMaxPrefetched> lookups;
  size_t count = 0;
  for (const auto& [command, words, bytes] : batch_) {
    if (command == nullptr || command->keys.first != 1 || !command->accepts(words.size())) continue;
    const std::string_view* member = command->has(kMemberAt2) ? &words[2] : nullptr;
    if (command->has(kMemberAt3)) member = &words[3];
    lookups[count++] = {words[1], member, command->has(kGrows)};
  }
  prefetch_lookups(database, std::span(lookups).first(count));
}

}  // namespace venn
