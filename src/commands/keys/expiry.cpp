#include "venn/commands/families.h"
#include "venn/commands/keys/expiry_option.h"
#include "venn/engine/execution/call.h"

namespace venn::families {
namespace {

struct ExpiryCondition {
  explicit ExpiryCondition(Arguments& args) {
    while (!args.empty()) {
      if (args.accept("nx")) {
        if_none = true;
      } else if (args.accept("xx")) {
        if_any = true;
      } else if (args.accept("gt")) {
        if_later = true;
      } else if (args.accept("lt")) {
        if_sooner = true;
      } else {
        throw CommandError("ERR Unsupported option " + std::string(args.next()));
      }
    }
    if (if_none && (if_any || if_later || if_sooner))
      throw CommandError("ERR NX and XX, GT or LT options at the same time are not compatible");
    if (if_later && if_sooner)
      throw CommandError("ERR GT and LT options at the same time are not compatible");
  }

  // No deadline counts as later than any.
  bool allows(Deadline current, int64_t wanted) const {
    if (!current) return !if_any && !if_later;
    return !if_none && (!if_later || wanted > *current) && (!if_sooner || wanted < *current);
  }

  bool if_none = false;
  bool if_any = false;
  bool if_later = false;
  bool if_sooner = false;
};

template <TimeForm kForm>
void expire(Call& call) {
  const auto key = call.args.next();
  const auto time = call.args.next();
  const ExpiryCondition condition(call.args);
  const int64_t deadline = to_deadline(call, to_integer(time), kForm);
  const Value* value = call.db.peek(key);
  const bool applies = value != nullptr && condition.allows(call.db.deadline(*value), deadline);
  if (applies) expire_at(call, key, deadline);
  call.reply.integer(applies);
}

template <TimeForm kForm>
void show_deadline(Call& call) {
  const Value* value = call.db.inspect(call.args.next());
  const Deadline deadline = value == nullptr ? Deadline() : call.db.deadline(*value);
  if (!deadline) {
    call.reply.integer(value == nullptr ? -2 : -1);
    return;
  }
  const auto time =
      static_cast<uint64_t>(std::max<int64_t>(0, *deadline - (kForm.is_absolute ? 0 : call.now())));
  constexpr uint64_t kUnit = kForm.milliseconds;
  call.reply.integer((time + (kUnit / 2)) / kUnit);
}

void persist(Call& call) {
  const auto key = call.args.next();
  const Value* value = call.db.peek(key);
  const bool expires = value != nullptr && value->expires();
  if (expires) call.db.set_deadline(key, {});
  call.reply.integer(expires);
}

}  // namespace

Rows expiry() {
  using namespace key_use;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"expire", -3, kWrite | kFast, kOneKey.which_it(kAlters), expire<kInSeconds>,
       "key seconds [NX | XX | GT | LT]", "Sets a key's time to live."},
      {"pexpire", -3, kWrite | kFast, kOneKey.which_it(kAlters), expire<kInMilliseconds>,
       "key milliseconds [NX | XX | GT | LT]", "Sets a key's time to live."},
      {"expireat", -3, kWrite | kFast, kOneKey.which_it(kAlters), expire<kAtSeconds>,
       "key unix-seconds [NX | XX | GT | LT]", "Sets when a key expires."},
      {"pexpireat", -3, kWrite | kFast, kOneKey.which_it(kAlters), expire<kAtMilliseconds>,
       "key unix-milliseconds [NX | XX | GT | LT]", "Sets when a key expires."},
      {"ttl", 2, kRead | kFast, kOneKey, show_deadline<kInSeconds>, "key",
       "Gives a key's time to live in seconds."},
      {"pttl", 2, kRead | kFast, kOneKey, show_deadline<kInMilliseconds>, "key",
       "Gives a key's time to live in milliseconds."},
      {"expiretime", 2, kRead | kFast, kOneKey, show_deadline<kAtSeconds>, "key",
       "Gives when a key expires, in Unix seconds."},
      {"pexpiretime", 2, kRead | kFast, kOneKey, show_deadline<kAtMilliseconds>, "key",
       "Gives when a key expires, in Unix milliseconds."},
      {"persist", 2, kWrite | kFast, kOneKey.which_it(kAlters), persist, "key",
       "Stops a key from expiring."},
  });
  return kRows;
}

}  // namespace venn::families
