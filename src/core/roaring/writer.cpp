#include "venn/core/roaring/writer.h"

#include <algorithm>

namespace venn::roaring {
namespace {

constexpr size_t kPieceSize = size_t{32} * 1024;

template <typename T>
void append_number(std::string& out, size_t number) {
  const auto narrowed = static_cast<T>(number);
  out.append(reinterpret_cast<const char*>(&narrowed), sizeof(T));
}

Container take_container(IdReader& reader, Arena& arena) {
  if (!reader.in_list()) return reader.take(1, arena).containers().front();
  const size_t count = reader.count_through(chunk_last(reader.peek()));
  return Container::of_ids(reader.take(count, arena).ids(), arena);
}

Container::Form smallest_portable_form(const Container& container) {
  const bool fits_array = container.size <= kMaxArraySize;
  const size_t plain_bytes = fits_array ? 2 * size_t{container.size} : kBitmapBytes;
  if (2 + (4 * container.count_runs(plain_bytes / 4)) < plain_bytes) return Container::Form::kRuns;
  return fits_array ? Container::Form::kArray : Container::Form::kBitmap;
}

}  // namespace

Writer::Writer(IdTable table, Width width)
    : table_(std::move(table)), width_(width), reader_(table_, to_id(0)) {
  if (width == Width::k64) {
    append(std::string(sizeof(buckets_), '\0'));
    return;
  }
  const IdReader lowest(table_, 0);
  const bool has_negative = !lowest.done() && lowest.peek() < to_id(0);
  if (has_negative || !IdReader(table_, to_id(int64_t{1} << 32)).done())
    throw Error("the set has a member outside 0 to 4294967295, which 32 bits cannot hold");
}

bool Writer::step() {
  constexpr size_t kWorkForAContainer = 64;
  WorkingMemory memory;
  Arena arena = memory.arena();
  for (size_t work = 0; has_more(); work += kWorkForAContainer, arena.clear()) {
    if (work >= kPieceSize) return true;
    const Container container = take_container(reader_, arena);
    const auto high = static_cast<uint32_t>(from_id(container.start) >> 32);
    if (high != high_ && !descriptions_.empty()) close_bucket();
    high_ = high;
    work += write_container(container, arena);
  }
  if (!descriptions_.empty() || width_ == Width::k32) close_bucket();
  if (width_ == Width::k64) store(pieces_.front().data(), buckets_);
  return false;
}

// Negative members come last.
bool Writer::has_more() {
  if (reader_.done() && !std::exchange(is_negative_, true)) reader_ = IdReader(table_, 0);
  return !reader_.done() && (!is_negative_ || reader_.peek() < to_id(0));
}

// Returns its size in bytes.
size_t Writer::write_container(const Container& container, Arena& arena) {
  const Container portable = container.in_form(smallest_portable_form(container), arena);
  descriptions_.push_back({low_of(portable.start >> 16), low_of(portable.size - 1),
                           static_cast<uint32_t>(body_size_), portable.is_runs()});
  std::string& body = bodies_.back().size() < kPieceSize ? bodies_.back() : bodies_.emplace_back();
  const size_t before = body.size();
  if (portable.is_runs()) {
    append_number<uint16_t>(body, portable.run_count);
    for (const Run run : portable.runs())
      append_number<uint32_t>(body, run.first | ((length_of(run) - 1) << 16));
  } else {
    body.append(static_cast<const char*>(portable.data), portable.bytes());
  }
  body_size_ += body.size() - before;
  return body.size() - before;
}

std::string Writer::bucket_header() const {
  const size_t count = descriptions_.size();
  const bool has_runs = std::ranges::any_of(descriptions_, &Description::is_runs);
  std::string header;
  if (has_runs) {
    append_number<uint32_t>(header, kCookieWithRuns | ((count - 1) << 16));
    for (size_t first = 0; first < count; first += 8) {
      size_t flags = 0;
      for (size_t i = first; i < std::min(first + 8, count); ++i)
        flags |= static_cast<size_t>(descriptions_[i].is_runs) << (i - first);
      append_number<uint8_t>(header, flags);
    }
  } else {
    append_number<uint64_t>(header, kCookie | (count << 32));
  }
  const size_t descriptions = header.size();
  const size_t offsets = descriptions + (4 * count);
  header.resize(has_offsets(has_runs, count) ? offsets + (4 * count) : offsets);
  for (size_t i = 0; i < count; ++i) {
    store(&header[descriptions + (4 * i)], descriptions_[i].key);
    store(&header[descriptions + (4 * i) + 2], descriptions_[i].size_less_one);
    if (header.size() > offsets)
      store(&header[offsets + (4 * i)],
            static_cast<uint32_t>(header.size() + descriptions_[i].offset));
  }
  return header;
}

void Writer::close_bucket() {
  if (width_ == Width::k64) append({reinterpret_cast<const char*>(&high_), sizeof(high_)});
  append(bucket_header());
  for (std::string& full : std::span(bodies_).first(bodies_.size() - 1)) {
    pieces_.push_back(std::move(full));
  }
  append(bodies_.back());
  bodies_.resize(1);
  bodies_.front().clear();
  body_size_ = 0;
  descriptions_.clear();
  ++buckets_;
}

void Writer::append(std::string_view bytes) {
  (pieces_.back().size() < kPieceSize ? pieces_.back() : pieces_.emplace_back()) += bytes;
}

}  // namespace venn::roaring
