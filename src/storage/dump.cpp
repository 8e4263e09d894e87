#include "venn/storage/dump.h"

#include <fmt/format.h>
#include <liblzf/lzf.h>

#include "venn/core/set/hashtable.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/crc64.h"
#include "venn/storage/foreign/rdb_types.h"
#include "venn/storage/native/values.h"

namespace venn {
namespace {

constexpr size_t kDumpChecksumSize = 8;
constexpr size_t kDumpFooterSize = sizeof(rdb::kVersion) + kDumpChecksumSize;

constexpr size_t kDumpBufferSize = 4096;
constexpr size_t kDumpedInAStep = size_t{32} << 10;
constexpr size_t kCheckedInAStep = size_t{128} << 10;
constexpr const char* kBadFooter = "DUMP payload version or checksum are wrong";
constexpr const char* kBadBody = "Bad data format";

bool has_footer(std::string_view payload) { return payload.size() > kDumpFooterSize; }

uint16_t version_of(std::string_view payload) {
  return load<uint16_t>(end_of(payload) - kDumpFooterSize);
}

// What lies between the type and the footer.
std::string_view body_of(std::string_view payload) {
  return has_footer(payload) ? payload.substr(1, payload.size() - 1 - kDumpFooterSize) : "";
}

std::string_view take_front(std::string_view& bytes, size_t most) {
  const std::string_view front = bytes.substr(0, most);
  bytes.remove_prefix(front.size());
  return front;
}

}  // namespace

Dumper::Dumper(const Value& value, rdb::Encoder::Sink sink)
    : value_(value), out_(std::move(sink), kDumpBufferSize) {
  out_.type_of(value);
  if (!value.is_string()) {
    out_.collection_header(value);
  } else if (value.payload().size() > kDumpedInAStep) {
    uncompressed_ = value.payload();
  } else {
    out_.value(value);
  }
}

bool Dumper::step() {
  if (value_.is_string() ? write_string() : write_members()) return true;
  const uint16_t timed_version = value_.is_set() ? rdb::kVennVersion : rdb::kTimedHashVersion;
  out_.fixed(value_.has_member_deadlines() ? timed_version : rdb::kVersion);
  out_.finish();
  return false;
}

// A few members at a time, because they may be long.
bool Dumper::write_members() {
  constexpr size_t kFew = 64;
  const uint64_t enough = out_.size() + kDumpedInAStep;
  do {
    cursor_ = out_.members(value_, cursor_, kFew);
  } while (cursor_ != 0 && out_.size() < enough);
  return cursor_ != 0;
}

bool Dumper::write_string() {
  if (!uncompressed_.empty()) {
    compress_block();
  } else if (!blocks_.empty()) {
    out_.raw(blocks_.front());
    blocks_.pop_front();
  } else {
    out_.raw(take_front(unwritten_, kDumpedInAStep));
    return !unwritten_.empty();
  }
  return true;
}

// LZF has no header and refers only backwards, so compressed blocks join into one stream.
void Dumper::compress_block() {
  const std::string_view block = take_front(uncompressed_, kDumpedInAStep);
  // At worst, LZF spends a byte on every 32.
  std::string packed(block.size() + (block.size() / 16) + 16, '\0');
  const size_t size = lzf_compress(block.data(), static_cast<unsigned>(block.size()), packed.data(),
                                   static_cast<unsigned>(packed.size()));
  blocks_.emplace_back(packed, 0, size);
  compressed_size_ += size;

  const std::string_view whole = value_.payload();
  if (size == 0 || compressed_size_ > rdb::most_compressed_size(whole.size())) {
    uncompressed_ = {};
    blocks_.clear();
    out_.length(whole.size());
    unwritten_ = whole;
  } else if (uncompressed_.empty()) {
    out_.compressed_header(compressed_size_, whole.size());
  }
}

Steps dump_compactly(const Value& value, rdb::Encoder::Sink sink) {
  rdb::Encoder out(std::move(sink), kDumpBufferSize);
  native::ValueWriter writer(out);
  const StringTable& strings = value.table().strings();
  out.fixed(native::ValueWriter::type_for(value).value_or(rdb::Type::kSetOfTables));
  for (Steps part = native::write_strings(out, strings.dictionary(), strings.numbers());
       part.step();)
    co_yield {};
  for (Steps part = writer.write(value); part.step();) co_yield {};
  out.fixed(rdb::kNativeVersion);
  out.finish();
}

Restorer::Restorer(std::string_view label, std::string_view payload, const SetContext& context)
    : label_(label),
      payload_(payload),
      unchecked_(has_footer(payload) ? payload.substr(0, payload.size() - kDumpChecksumSize) : ""),
      body_(body_of(payload), "The payload"),
      decoder_(body_),
      context_(context),
      reader_(decoder_, context) {}

bool Restorer::step() {
  if (has_started_) return read_some({});
  check_some();
  if (!unchecked_.empty()) return true;
  has_started_ = true;
  return read_some(checked_type());
}

void Restorer::check_some() {
  if (!has_footer(payload_)) throw StorageError(kBadFooter);
  checksum_ = crc64(take_front(unchecked_, kCheckedInAStep), checksum_);
  if (unchecked_.empty() && checksum_ != load<uint64_t>(end_of(payload_) - kDumpChecksumSize))
    throw StorageError(kBadFooter);
}

rdb::Type Restorer::checked_type() const {
  const auto number = load<uint8_t>(payload_.data());
  if (version_of(payload_) == rdb::kNativeVersion && native::ValueReader::reads(number))
    return static_cast<rdb::Type>(number);
  const rdb::Dialect dialect = rdb::dialect_of(version_of(payload_));
  const auto type = rdb::native_type(number, dialect);
  // Replication tells by the version who can be sent a payload.
  if (type == rdb::Type::kSetWithDeadlines && version_of(payload_) != rdb::kVennVersion)
    throw StorageError(kBadBody);
  if (number >= rdb::kValkeyTimedHashNumber && type &&
      version_of(payload_) < rdb::kTimedHashVersion)
    throw StorageError(kBadBody);
  if (type) return *type;
  if (const rdb::ForeignForm* form = rdb::foreign_form(number, dialect))
    throw ForeignType(fmt::format("{}: Venn lacks the type {}", kBadBody, form->name));
  throw StorageError(kBadBody);
}

bool Restorer::read_some(std::optional<rdb::Type> starting) {
  try {
    if (starting && native::ValueReader::reads(static_cast<uint8_t>(*starting))) {
      compact_ = read_compact(*starting);
    } else if (starting) {
      reader_.start(*starting, label_);
    }
    if (compact_ ? compact_->step() : reader_.step()) return true;
  } catch (const StorageError&) {
    throw StorageError(kBadBody);
  }
  if (!compact_) value_ = reader_.finish();
  if (body_.remaining() != 0 || is_empty_collection(*value_)) throw StorageError(kBadBody);
  return false;
}

Steps Restorer::read_compact(rdb::Type type) {
  native::ValueReader reader(decoder_, context_, false);
  for (Steps part = reader.read_strings(); part.step();) co_yield {};
  for (Steps part = reader.read(type, label_, value_); part.step();) co_yield {};
}

Value::Ptr Restorer::release() { return value_ ? std::move(value_) : reader_.finish(); }

std::string dump_value(const Value& value) {
  std::string payload;
  Dumper dumper(value, [&](std::string_view bytes) { payload += bytes; });
  while (dumper.step()) {
  }
  return payload;
}

Value::Ptr restore_value(std::string_view label, std::string_view payload,
                         const SetContext& context) {
  Restorer restorer(label, payload, context);
  while (restorer.step()) {
  }
  return restorer.release();
}

bool is_portable_payload(std::string_view payload) {
  return has_footer(payload) && version_of(payload) <= rdb::kVersion;
}

}  // namespace venn
