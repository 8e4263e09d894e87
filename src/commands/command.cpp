#include "venn/commands/command.h"

namespace venn {

std::vector<std::string_view> KeyPositions::all(Texts request) const {
  std::vector<std::string_view> keys;
  const ptrdiff_t end = last < 0 ? std::ssize(request) + last : last;
  for (ptrdiff_t at = first; first > 0 && at <= end; at += step)
    keys.push_back(request[static_cast<size_t>(at)]);
  if (count_at == 0) return keys;

  const Texts counted = request.subspan(static_cast<size_t>(count_at));
  const int64_t count = parse_integer(counted[0]).value_or(0);
  if (count < 1 || count >= std::ssize(counted)) return {};
  keys.insert(keys.end(), counted.begin() + 1, counted.begin() + 1 + count);
  return keys;
}

std::vector<std::string_view> Command::keys_written(Texts request) const {
  if (!has(kWrite)) return {};
  if (keys.destination == 0) return keys.all(request);
  return {request[static_cast<size_t>(keys.destination)]};
}

std::vector<std::string_view> Command::keys_read(Texts request) const {
  std::vector<std::string_view> read = keys.all(request);
  if (keys.destination != 0 && !read.empty())
    read.erase(read.begin() + (keys.destination - keys.first));
  return read;
}

}  // namespace venn
