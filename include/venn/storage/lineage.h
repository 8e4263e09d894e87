#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "venn/storage/stream_position.h"

namespace venn {

// Whose writes the data holds: for each of its last replication histories, the offset of the last
// write. It is stored with the data, so that two copies can tell whether one includes the other.
class Lineage {
 public:
  struct Mark {
    uint64_t history;
    int64_t offset;
  };

  // Writes that are in no stream are counted under `own_history`, which nobody else uses.
  Lineage() = default;
  explicit Lineage(uint64_t own_history) : own_history_(own_history) {}

  // The first 16 of a replication id's 40 digits.
  static uint64_t number_of(std::string_view id);

  // As for a file from a program that keeps none.
  bool is_unknown() const { return marks_.empty(); }
  // Whether this data has had the last write of the other, which must be known.
  bool includes(const Lineage& other) const;

  void advance(uint64_t history, int64_t offset) {
    record({history, offset});
    is_shared_ = true;
  }
  void advance_alone() {
    record({own_history_, ++own_writes_});
    is_shared_ = false;
  }
  // Whether another server may know the newest mark, so that the log must record it.
  bool is_shared() const { return is_shared_; }
  void share() { is_shared_ = !marks_.empty(); }
  void adopt(const Lineage& loaded) {
    marks_ = loaded.marks_;
    resume_point = loaded.resume_point;
    share();
  }

  // Where in a stream the data stood at a clean stop. It is set while that data is loaded.
  std::optional<StreamPosition> resume_point;

  // Marks are "history:offset", with the history in hexadecimal, and commas between them.
  std::string encode() const;
  std::string encode_newest() const;
  // Adds such marks. False if they are malformed.
  bool decode(std::string_view text);

 private:
  void record(Mark mark) {
    if (marks_.empty() || marks_.back().history != mark.history) [[unlikely]]
      begin(mark.history);
    marks_.back().offset = mark.offset;
  }
  void begin(uint64_t history);

  std::vector<Mark> marks_;  // the newest last
  uint64_t own_history_ = 0;
  int64_t own_writes_ = 0;
  bool is_shared_ = false;
};

}  // namespace venn
