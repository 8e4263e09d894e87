#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "venn/core/bytes.h"

namespace venn {

class Hashtable;
class MemberDeadlines;

// What each can do is in value_types.h.
enum class ValueType : uint8_t { kString, kSet, kSortedSet, kHash };
enum class Encoding : uint8_t { kString, kIntset, kListpack, kHashtable };

// One allocation: this header, a label (the owner's name for the value), then the payload.
// A small set and its key thus share a cache line. A hashtable's payload is a pointer to it, and
// then one to its members' deadlines if there are any. A listpack's are at its end: see
// ListedDeadlines.
class Value {
 public:
  struct Destroy {
    void operator()(Value* value) const;
  };
  using Ptr = std::unique_ptr<Value, Destroy>;

  static constexpr size_t kMaxPayload = UINT32_MAX;
  static constexpr unsigned kStampBits = 27;

  static Ptr make(std::string_view label, Encoding encoding, std::string_view payload = {});
  static Ptr make(std::string_view label, std::unique_ptr<Hashtable> table);
  // For the types that have a column. Their tables extend Hashtable, and name their type.
  static Ptr make(std::string_view label, ValueType type, Encoding encoding,
                  std::string_view payload = {});
  template <typename Table>
    requires requires { Table::kType; }
  static Ptr make(std::string_view label, std::unique_ptr<Table> table) {
    Ptr value = allocate(label, Encoding::kHashtable, sizeof(void*));
    value->type_ = static_cast<uint32_t>(Table::kType) & 3U;
    store<void*>(value->data(), static_cast<Hashtable*>(table.release()));
    return value;
  }
  // The payload is uninitialised.
  static Ptr allocate(std::string_view label, Encoding encoding, size_t size);

  // An independent value with the same contents and marks. A hashtable's takes constant time: the
  // two share their pieces, and a write to one never moves or changes what the other reads.
  Ptr clone(std::string_view label) const;

  // Hands over a value, which stays at its address, and leaves a clone in its place. That takes
  // constant time for a long string too: both then point to its one text.
  static Ptr detach(Ptr& value);
  // Must come before a change to a string that may have been detached.
  static void unshare(Ptr& value);

  // These may move the allocation, so they take its owner. Added bytes are uninitialised.
  static void resize(Ptr& value, size_t size);
  static void relabel(Ptr& value, std::string_view label);
  // Replaces `removed` bytes at `offset` with room for `added`, and returns that room.
  static char* splice(Ptr& value, size_t offset, size_t removed, size_t added);
  // Swaps in another value with the same label, keeping the owner's marks. Returns the old one.
  static Ptr replace(Ptr& value, Ptr replacement);

  ValueType type() const { return static_cast<ValueType>(type_); }
  bool is_string() const { return type() == ValueType::kString; }
  bool is_set() const { return type() == ValueType::kSet; }
  Encoding encoding() const {
    if (is_string()) return Encoding::kString;
    return encoding_ == kTimedListpack ? Encoding::kListpack : static_cast<Encoding>(encoding_);
  }
  bool is_shared_string() const { return is_string() && encoding_ != 0; }
  // Whether it is more than one allocation, and may take long to free.
  bool has_pieces() const { return encoding_ == static_cast<uint32_t>(Encoding::kHashtable); }
  std::string_view label() const { return read_counted(reinterpret_cast<const char*>(this + 1)); }
  std::string_view payload() const {
    if (is_shared_string()) [[unlikely]]
      return shared_text();
    return {end_of(label()), size_};
  }
  char* data() { return const_cast<char*>(payload().data()); }
  const Hashtable& table() const {
    return *static_cast<const Hashtable*>(load<void*>(payload().data()));
  }
  Hashtable& table() { return *static_cast<Hashtable*>(load<void*>(data())); }
  size_t memory_usage() const;
  // Frees a bounded part of its pieces. False when nothing was left. No lookup may follow.
  bool dismantle_some();

  bool has_member_deadlines() const {
    return has_pieces() ? size_ > sizeof(void*) : is_timed_listpack();
  }
  bool is_timed_listpack() const { return encoding_ == kTimedListpack && !is_string(); }
  void set_timed_listpack(bool is_timed) {
    encoding_ = is_timed ? kTimedListpack : static_cast<uint32_t>(Encoding::kListpack);
  }
  // These three are for a hashtable.
  const MemberDeadlines& member_deadlines() const {
    return *static_cast<const MemberDeadlines*>(load<void*>(payload().data() + sizeof(void*)));
  }
  MemberDeadlines& member_deadlines() {
    return *static_cast<MemberDeadlines*>(load<void*>(data() + sizeof(void*)));
  }
  // The value may move. Null drops those that it has.
  static void set_member_deadlines(Ptr& value, std::unique_ptr<MemberDeadlines> deadlines);

  // Marks kept for the owner.
  bool expires() const { return expires_ != 0; }
  void set_expires(bool expires) { expires_ = expires ? 1 : 0; }
  uint32_t stamp() const { return stamp_; }
  void set_stamp(uint64_t stamp) { stamp_ = stamp & ((1U << kStampBits) - 1); }

 private:
  // A collection has no other use for a string's encoding.
  static constexpr auto kTimedListpack = static_cast<uint32_t>(Encoding::kString);

  Value(Encoding encoding, size_t size)
      : size_(static_cast<uint32_t>(size)),
        type_(encoding == Encoding::kString ? 0 : 1),
        encoding_(static_cast<uint32_t>(encoding) & 3U) {}

  // Its payload is a pointer to a counted string.
  struct SharedString {
    Ptr original;
    size_t holders = 0;
  };
  SharedString& shared_string() const;
  std::string_view shared_text() const;
  Ptr point_to(SharedString& text, std::string_view label) const;
  void copy_marks(const Value& from) {
    expires_ = from.expires_;
    stamp_ = from.stamp_;
  }

  uint32_t size_;
  uint32_t type_ : 2;
  uint32_t encoding_ : 2;
  uint32_t expires_ : 1 = 0;
  uint32_t stamp_ : kStampBits = 0;
};

}  // namespace venn
