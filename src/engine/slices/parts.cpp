#include "venn/engine/slices/parts.h"

#include <algorithm>
#include <vector>

namespace venn {

Job run_in_parts(Call& call) {
  using enum Parts::Join;
  // Over the default thresholds, so that a part rules out the encodings that the whole would.
  constexpr size_t kItemsInAPart = 520;
  const Handler& handler = call.command.handler;
  const Parts& parts = handler.parts;
  const size_t leading =
      parts.count_repeated != nullptr ? parts.count_repeated(call.request) : parts.repeated;
  const Texts repeated = call.request.first(1 + leading);
  Texts items = call.request.subspan(repeated.size());
  if (items.size() % parts.group != 0) {
    handler.run(call);
    co_return;
  }
  // Nothing may fail once the first part has changed something.
  if (call.command.has(kGrows)) call.shared.sets.dictionary.require_room(2 * items.size());
  call.states_effects = true;
  if (parts.join == kArrays) call.reply.array(items.size());
  int64_t sum = 0;
  for (std::vector<std::string_view> words; !items.empty();) {
    const Texts taken = items.first(std::min(items.size(), kItemsInAPart * parts.group));
    items = items.subspan(taken.size());
    words.assign(repeated.begin(), repeated.end());
    words.insert(words.end(), taken.begin(), taken.end());
    Call part(call.context, call.caller, call.command, words);
    handler.run(part);
    call.events = part.events;
    if (parts.join == kArrays) {
      call.reply.drop_header_at(part.reply_start, taken.size());
    } else if (parts.join != kLast) {
      sum += call.reply.take_integer_at(part.reply_start);
    } else if (!items.empty()) {
      call.reply.discard_from(part.reply_start);
    }
    if (!items.empty()) co_await call.pause();
  }
  if (parts.join == kSum) call.reply.integer(sum);
  if (parts.join == kAny) call.reply.integer(sum != 0);
  if (call.has_changed_data || call.shared.changes != call.changes_before)
    call.log_as(call.request);
}

}  // namespace venn
