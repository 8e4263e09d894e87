#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace venn {

// What is known of the keys that were left out, because Venn lacks their types. Only those that
// expire are listed: `SET key value KEEPTTL` hands such a key's deadline on to a string.
class SkippedKeys {
 public:
  struct Expiry {
    int64_t deadline;
    // False once a write may have emptied the value, which would have ended its deadline too.
    bool is_certain = true;

    bool operator==(const Expiry&) const = default;
  };
  // Trees, because a table of millions would stall the server each time that it grew.
  using Expiries = std::map<std::string, Expiry, std::less<>>;

  bool any() const { return any_; }
  void note() { any_ = true; }

  bool has_expiries() const { return !databases_.empty(); }
  const std::map<size_t, Expiries>& expiries() const { return databases_; }
  std::optional<Expiry> find(size_t database, std::string_view key) const;
  void set(size_t database, std::string_view key, std::optional<Expiry> expiry);

  void forget_all() { databases_.clear(); }
  void forget_database(size_t database) { databases_.erase(database); }
  void swap_databases(size_t first, size_t second);
  // No deletion ever comes for a value that was emptied. This looks at the next few entries, and
  // forgets the uncertain ones whose deadline is before `time`.
  void forget_some_before(size_t database, int64_t time);

 private:
  bool any_ = false;
  std::map<size_t, Expiries> databases_;  // none is empty
  std::map<size_t, std::string> last_swept_;
};

}  // namespace venn
