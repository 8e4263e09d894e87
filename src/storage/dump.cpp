#include "venn/storage/dump.h"

#include <fmt/format.h>

#include "venn/storage/crc64.h"
#include "venn/storage/rdb/encoder.h"
#include "venn/storage/rdb/foreign.h"
#include "venn/storage/rdb/value_reader.h"
#include "venn/storage/storage_error.h"

namespace venn {
namespace {

constexpr size_t kDumpChecksumSize = 8;
constexpr size_t kDumpFooterSize = sizeof(rdb::kVersion) + kDumpChecksumSize;

bool has_valid_footer(std::string_view payload) {
  if (payload.size() <= kDumpFooterSize) return false;
  const std::string_view summed = payload.substr(0, payload.size() - kDumpChecksumSize);
  return crc64(summed) == load<uint64_t>(end_of(summed));
}

// Null if the body is malformed.
Value::Ptr read_dump_body(rdb::Type type, std::string_view label, std::string_view body,
                          const SetContext& context) {
  ByteReader bytes(body, "The payload");
  rdb::Decoder decoder(bytes);
  try {
    Value::Ptr value = rdb::ValueReader(decoder, context).read(type, label);
    if (bytes.remaining() != 0 || (value->is_set() && SetView(value.get()).empty())) return nullptr;
    return value;
  } catch (const StorageError&) {
    return nullptr;
  }
}

}  // namespace

std::string dump_value(const Value& value) {
  constexpr size_t kBufferSize = 1024;
  std::string payload;
  rdb::Encoder out([&](std::string_view bytes) { payload += bytes; }, kBufferSize);
  out.type_of(value);
  out.value(value);
  out.fixed(rdb::kVersion);
  out.finish();
  return payload;
}

Value::Ptr restore_value(std::string_view label, std::string_view payload,
                         const SetContext& context) {
  if (!has_valid_footer(payload)) throw StorageError("DUMP payload version or checksum are wrong");
  const auto type_number = load<uint8_t>(payload.data());
  const std::string_view body = payload.substr(1, payload.size() - 1 - kDumpFooterSize);
  const bool is_valkeys = load<uint16_t>(end_of(body)) >= rdb::kFirstValkeyVersion;
  const auto dialect = is_valkeys ? rdb::Dialect::kValkey : rdb::Dialect::kRedis;

  if (const auto type = rdb::native_type(type_number)) {
    if (Value::Ptr value = read_dump_body(*type, label, body, context)) return value;
  } else if (const rdb::ForeignForm* form = rdb::foreign_form(type_number, dialect)) {
    throw ForeignType(fmt::format("Bad data format: Venn lacks the type {}", form->name));
  }
  throw StorageError("Bad data format");
}

}  // namespace venn
