#include "venn/access/denial_log.h"

#include <algorithm>
#include <array>

namespace venn::access {
namespace {

// A denied client must not be able to fill the memory with a long key.
constexpr size_t kMostKept = 4096;
constexpr ptrdiff_t kRecentEntries = 10;
constexpr int64_t kRecentMilliseconds = 60'000;

std::string_view context_of(const Caller& caller) {
  if (caller.role == Role::kScript) return "lua";
  return caller.transaction ? "multi" : "toplevel";
}

bool repeats(const DenialLog::Entry& entry, const DenialLog::Entry& earlier) {
  return entry.reason == earlier.reason && entry.context == earlier.context &&
         entry.object == earlier.object && entry.user_name == earlier.user_name &&
         entry.created_at - earlier.updated_at <= kRecentMilliseconds;
}

}  // namespace

void DenialLog::add(const Caller& caller, std::string_view user_name, const Denial& denial) {
  auto& denied = stats_.denied;
  const auto by_reason =
      std::to_array<std::pair<std::string_view, uint64_t*>>({{"command", &denied.commands},
                                                             {"key", &denied.keys},
                                                             {"channel", &denied.channels},
                                                             {"auth", &denied.logins},
                                                             {"tls-cert", &denied.certificates}});
  const auto [reason, counter] = by_reason[static_cast<size_t>(denial.reason)];
  ++*counter;

  const int64_t now = clock_.unix_milliseconds();
  Entry entry{.reason = reason,
              .context = context_of(caller),
              .object = std::string(denial.object.substr(0, kMostKept)),
              .user_name = std::string(user_name.substr(0, kMostKept)),
              .client = describe_(caller).substr(0, kMostKept),
              .count = 1,
              .id = next_id_,
              .created_at = now,
              .updated_at = now};
  const auto recent_end = entries_.begin() + std::min(std::ssize(entries_), kRecentEntries);
  const auto earlier = std::find_if(entries_.begin(), recent_end,
                                    [&](const Entry& each) { return repeats(entry, each); });
  if (earlier == recent_end) {
    ++next_id_;
  } else {
    entry.count += earlier->count;
    entry.id = earlier->id;
    entry.created_at = earlier->created_at;
    entries_.erase(earlier);
  }
  entries_.push_front(std::move(entry));
  while (std::ssize(entries_) > config_.acllog_max_len) entries_.pop_back();
}

}  // namespace venn::access
