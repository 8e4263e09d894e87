#include "venn/storage/conversion.h"

#include <fmt/format.h>

#include "venn/core/set/value_types.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/log/frame.h"
#include "venn/storage/rdb/reader.h"
#include "venn/storage/rdb/writer.h"

namespace venn {
namespace {

// Returns how many were lost.
uint64_t strip_deadlines(Value::Ptr& value, const SetContext& sets, int64_t now) {
  while (SetView(value.get()).has_due(now)) remove_some_due(value, sets, now);
  if (!value->has_member_deadlines()) return 0;
  const uint64_t lost = SetView(value.get()).count_deadlines();
  drop_deadlines(value);
  return lost;
}

// The oldest version that holds the data, which takes a reading of its own to find.
std::string_view signature_for(File& snapshot, const std::string& name, const SetContext& sets,
                               std::optional<rdb::Dialect> dialect) {
  ByteReader bytes(snapshot, name);
  if (bytes.next_is(kLogName))
    throw StorageError(name + " is a log, and only a snapshot can be converted: SAVE writes one");
  if (!dialect) return rdb::kSignature;
  bool has_timed_hash = false;
  const auto on_key = [&](uint64_t, Value::Ptr value, Deadline) {
    has_timed_hash |= !value->is_set() && value->has_member_deadlines();
  };
  rdb::visit_snapshot(bytes, sets, {[](std::string_view, std::string_view) {}, on_key});
  return has_timed_hash ? rdb::signature_for_timed_hashes(*dialect) : rdb::kSignature;
}

}  // namespace

uint64_t convert_to_rdb(File& snapshot, const std::string& name, const SetContext& sets,
                        const Conversion& conversion, File& converted) {
  rdb::Encoder out([&](std::string_view bytes) { converted.append(bytes); },
                   rdb::kSnapshotBufferSize, conversion.dialect.value_or(rdb::Dialect::kRedis));
  out.raw(signature_for(snapshot, name, sets, conversion.dialect));
  rdb::write_field(out, rdb::kWriterField, "1");
  const auto on_field = [&](std::string_view field, std::string_view value) {
    // The others describe a server's history, which the copy may no longer match.
    if (field == "ctime" || field == rdb::kSkippedKeysField || field == rdb::kSlotLedgerField)
      rdb::write_field(out, field, value);
  };
  uint64_t lost = 0;
  std::optional<uint64_t> selected;
  const auto on_key = [&](uint64_t database, Value::Ptr value, Deadline deadline) {
    if (database >= conversion.databases)
      throw StorageError(fmt::format("{} uses database {}: see --databases", name, database));
    if (deadline && *deadline < conversion.now) return;
    if (value->has_member_deadlines() && (value->is_set() || !conversion.dialect)) {
      if (!conversion.drops_deadlines) {
        throw StorageError(fmt::format(
            "Members of {} have deadlines, which the copy cannot hold: see --without-deadlines",
            quote(value->label())));
      }
      lost += strip_deadlines(value, sets, conversion.now);
    }
    if (is_empty_collection(*value)) return;
    if (std::exchange(selected, database) != database) {
      out.fixed(rdb::Opcode::kDatabase);
      out.length(database);
    }
    rdb::write_deadline(out, deadline);
    out.type_of(*value);
    out.string(value->label());
    out.value(*value);
  };
  ByteReader bytes(snapshot, name);
  rdb::visit_snapshot(bytes, sets, {on_field, on_key});
  out.fixed(rdb::Opcode::kEnd);
  out.finish();
  return lost;
}

}  // namespace venn
