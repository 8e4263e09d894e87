#include <vector>

#include "venn/commands/families.h"
#include "venn/commands/strings/string_edits.h"
#include "venn/core/bitfield.h"

namespace venn::families {
namespace {

struct FieldOperation {
  enum class Verb : uint8_t { kGet, kSet, kIncrement };

  Verb verb;
  bitmap::Field field;
  int64_t operand;
  bitmap::Overflow overflow;
};

bitmap::Overflow take_overflow(Arguments& args) {
  const auto word = args.next();
  if (is_word(word, "wrap")) return bitmap::Overflow::kWrap;
  if (is_word(word, "sat")) return bitmap::Overflow::kSaturate;
  if (is_word(word, "fail")) return bitmap::Overflow::kFail;
  throw CommandError("ERR Invalid OVERFLOW type specified");
}

// An offset such as #3 counts in fields of that type.
bitmap::Field parse_field(const Call& call, std::string_view type, std::string_view offset) {
  auto field = bitmap::Field::of_type(type);
  if (!field) {
    throw CommandError(
        "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but "
        "i64 is.");
  }
  const bool counts_fields = offset.starts_with('#');
  field->offset =
      to_bit_offset(call, offset.substr(counts_fields ? 1 : 0), counts_fields ? field->width : 1);
  return *field;
}

FieldOperation::Verb take_verb(Arguments& args) {
  if (args.accept("get")) return FieldOperation::Verb::kGet;
  if (args.accept("set")) return FieldOperation::Verb::kSet;
  args.expect("incrby");
  return FieldOperation::Verb::kIncrement;
}

std::vector<FieldOperation> take_field_operations(Call& call) {
  std::vector<FieldOperation> operations;
  auto overflow = bitmap::Overflow::kWrap;
  while (!call.args.empty()) {
    if (call.args.accept("overflow")) {
      overflow = take_overflow(call.args);
      continue;
    }
    const auto verb = take_verb(call.args);
    const bool writes = verb != FieldOperation::Verb::kGet;
    const Texts words = call.args.take(writes ? 3 : 2);
    const bitmap::Field field = parse_field(call, words[0], words[1]);
    operations.push_back({verb, field, writes ? to_integer(words[2]) : 0, overflow});
  }
  return operations;
}

// Writes the operation's reply. True if it changed the value.
bool apply(const FieldOperation& operation, Value& value, Reply& reply) {
  const auto& [verb, field, operand, overflow] = operation;
  const int64_t old = field.read(value.payload());
  std::optional<int64_t> result = old;
  if (verb == FieldOperation::Verb::kSet) result = field.assigned(operand, overflow);
  if (verb == FieldOperation::Verb::kIncrement) result = field.incremented(old, operand, overflow);
  if (!result) {
    reply.null();
    return false;
  }
  reply.integer(verb == FieldOperation::Verb::kSet ? old : *result);
  if (*result != old) field.write(value.data(), *result);
  return *result != old;
}

void bitfield(Call& call) {
  const auto key = call.args.next();
  const std::vector<FieldOperation> operations = take_field_operations(call);
  size_t bytes_written = 0;
  for (const FieldOperation& operation : operations) {
    if (operation.verb != FieldOperation::Verb::kGet)
      bytes_written = std::max(bytes_written, operation.field.bytes_needed());
  }
  call.reply.array(operations.size());
  if (bytes_written == 0) {
    const std::string_view bytes = call.db.read_string(key).value_or("");
    for (const FieldOperation& each : operations) call.reply.integer(each.field.read(bytes));
    return;
  }
  if (!call.command.has(kWrite))
    throw CommandError("ERR BITFIELD_RO only supports the GET subcommand");
  if (bytes_written > Value::kMaxPayload) throw CommandError(kBadBitOffset);
  call.events = &events::kSetBit;
  call.db.edit_string(key, [&](Value::Ptr& value, bool) {
    bool has_changed = extend_string(call, value, bytes_written);
    for (const FieldOperation& each : operations) has_changed |= apply(each, *value, call.reply);
    return has_changed;
  });
}

unsigned key_use_of_bitfield(Texts request) {
  for (Arguments args(request.subspan(2)); !args.empty();) {
    if (args.size() >= 3 && args.accept("get")) {
      args.take(2);
    } else if (args.size() >= 2 && args.accept("overflow")) {
      args.next();
    } else {
      return key_use::kEdits;
    }
  }
  return key_use::kReads;
}

}  // namespace

Rows bitfields() {
  constexpr KeyPositions kBitfieldKey{
      .first = 1, .last = 1, .step = 1, .find_use = key_use_of_bitfield};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"bitfield", -2, kWrite | kGrows | kAlsoReads, kBitfieldKey, bitfield,
       "key [(GET type offset | (SET type offset value) | (INCRBY type offset increment) | "
       "OVERFLOW "
       "(WRAP | SAT | FAIL))...]",
       "Reads and changes integers of any width within a string."},
      {"bitfield_ro", -2, kRead | kFast, kOneKey, bitfield, "key [(GET type offset)...]",
       "Reads integers of any width within a string."},
  });
  return kRows;
}

}  // namespace venn::families
