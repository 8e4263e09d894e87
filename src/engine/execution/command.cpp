#include "venn/engine/execution/command.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace venn {

Keys KeyPositions::all(Texts request) const {
  Keys keys;
  for_each(request, [&](std::string_view key) { keys.push_back(key); });
  return keys;
}

Texts KeyPositions::counted_words(Texts request) const {
  const Texts counted = request.subspan(static_cast<size_t>(count_at));
  const int64_t count = parse_integer(counted[0]).value_or(0);
  if (count < 1 || count > (std::ssize(counted) - 1) / counted_step) return {};
  return counted.subspan(1, static_cast<size_t>(count * counted_step));
}

Texts KeyPositions::all(Texts request, Keys& spare) const {
  if (find != nullptr || count_at != 0 || step != 1) return spare = all(request);
  const ptrdiff_t end = (last < 0 ? std::ssize(request) + last : last) + 1;
  return request.first(static_cast<size_t>(end)).subspan(static_cast<size_t>(first));
}

std::vector<std::string> Command::category_names() const {
  std::vector<std::string> names;
  for (const std::string_view each : kCategoryNames) {
    if ((categories & category_named(each)) != 0) names.push_back('@' + std::string(each));
  }
  return names;
}

unsigned Command::use_of_key(size_t index) const {
  if (const unsigned stated = index == 0 ? keys.first_use : keys.other_use; stated != 0)
    return stated;
  if (!has(kWrite | kCaches | kChangesAllKeys)) return key_use::kReads;
  if (keys.destination == 0) return key_use::kEdits;
  const bool is_destination = std::cmp_equal(index, keys.destination - keys.first);
  return is_destination ? key_use::kReplaces : key_use::kReads;
}

Texts Command::channels_used(Texts request) const {
  if (has(kChannelAt1)) return request.subspan(1, 1);
  return has(kEveryChannel) && !has(kLeavesChannels) ? request.subspan(1) : Texts();
}

Keys Command::keys_written(Texts request) const {
  if (!has(kWrite | kCaches | kChangesAllKeys)) return {};
  if (keys.destination == 0) return keys.all(request);
  return {request[static_cast<size_t>(keys.destination)]};
}

Keys Command::keys_read(Texts request) const {
  Keys read = keys.all(request);
  if (keys.destination != 0 && !read.empty())
    read.erase(read.begin() + (keys.destination - keys.first));
  return read;
}

bool Command::sees_all_keys(Texts request) const {
  const auto is_pattern = [](std::string_view word) {
    return word.find('*') != std::string_view::npos;
  };
  return has(kSeesAllKeys) ||
         (has(kKeyPatterns) && std::ranges::any_of(request.subspan(2), is_pattern));
}

void Command::add_access(Texts request, KeyAccess& access) const {
  std::ranges::copy(keys_read(request), std::back_inserter(access.read));
  std::ranges::copy(keys_written(request), std::back_inserter(access.written));
  access.sees_all |= sees_all_keys(request);
  access.changes_all |= has(kChangesAllKeys);
}

}  // namespace venn
