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

}  // namespace

uint64_t convert_to_rdb(File& snapshot, const std::string& name, const SetContext& sets,
                        const Conversion& conversion, File& converted) {
  rdb::Encoder out([&](std::string_view bytes) { converted.append(bytes); },
                   rdb::kSnapshotBufferSize);
  out.raw(rdb::kSignature);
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
    if (value->has_member_deadlines() && !conversion.drops_deadlines) {
      throw StorageError(fmt::format(
          "Members of {} have deadlines, which plain RDB cannot hold: see --without-deadlines",
          quote(value->label())));
    }
    if (value->has_member_deadlines()) lost += strip_deadlines(value, sets, conversion.now);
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
  if (bytes.next_is(kLogName))
    throw StorageError(name + " is a log, and only a snapshot can be converted: SAVE writes one");
  rdb::visit_snapshot(bytes, sets, {on_field, on_key});
  out.fixed(rdb::Opcode::kEnd);
  out.finish();
  return lost;
}

}  // namespace venn
