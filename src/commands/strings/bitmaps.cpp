#include <bit>
#include <vector>

#include "venn/commands/families.h"
#include "venn/commands/strings/string_edits.h"
#include "venn/core/bitmap.h"
#include "venn/engine/execution/call.h"
#include "venn/storage/foreign/portability.h"

namespace venn::families {
namespace {

void setbit(Call& call) {
  const auto key = call.args.next();
  const size_t offset = to_bit_offset(call, call.args.next());
  const bool bit = call.args.integer_in(0, 1, "ERR bit is not an integer or out of range") == 1;
  call.db.edit_string(key, [&](Value::Ptr& value, bool) {
    const bool grew = extend_string(call, value, (offset / 8) + 1);
    const bool old = bitmap::get(value->payload(), offset);
    if (old != bit) bitmap::flip(value->data(), offset);
    call.reply.integer(old);
    return grew || old != bit;
  });
}

void getbit(Call& call) {
  const auto key = call.args.next();
  const size_t offset = to_bit_offset(call, call.args.next());
  call.reply.integer(bitmap::get(call.db.read_string(key).value_or(""), offset));
}

// The "start end unit" of BITCOUNT and BITPOS.
struct BitRange {
  void take_unit(Arguments& args) {
    if (args.accept("bit")) {
      bits_per_unit = 1;
    } else if (!args.empty()) {
      args.expect("byte");
    }
  }

  // In bits, and without its end.
  std::pair<size_t, size_t> within(std::string_view bytes) const {
    const auto units = IndexRange::within(std::ssize(bytes) * 8 / bits_per_unit, first, last);
    if (units.empty()) return {0, 0};
    return {units.first * bits_per_unit, (units.last + 1) * bits_per_unit};
  }

  int64_t first = 0;
  int64_t last = -1;
  int64_t bits_per_unit = 8;
};

// These jobs lock their keys. With a snapshot, the next SETBIT would have to copy the string.
constexpr size_t kBitsInAStep = size_t{8} << 18;

Job count_bits(Call& call, std::string_view bytes, size_t begin, size_t end) {
  size_t count = 0;
  for (; begin < end; begin += kBitsInAStep) {
    count += bitmap::count(bytes, begin, std::min(begin + kBitsInAStep, end));
    co_await call.pause();
  }
  call.reply.integer(count);
}

Job bitcount(Call& call) {
  const auto key = call.args.next();
  if (call.args.size() == 1 || call.args.size() > 3) throw CommandError(errors::kSyntax);
  BitRange range;
  if (!call.args.empty()) {
    range.first = call.args.integer();
    range.last = call.args.integer();
    range.take_unit(call.args);
  }
  const std::string_view bytes = call.db.read_string(key).value_or("");
  const auto [begin, end] = range.within(bytes);
  return count_bits(call, bytes, begin, range.first < 0 && range.first > range.last ? begin : end);
}

Job bitpos(Call& call) {
  const auto key = call.args.next();
  const int64_t bit = call.args.integer();
  if (bit != 0 && bit != 1) throw CommandError("ERR The bit argument must be 1 or 0.");
  if (call.args.size() > 3) throw CommandError(errors::kSyntax);
  BitRange range;
  if (!call.args.empty()) range.first = call.args.integer();
  const bool has_end = !call.args.empty();
  if (has_end) {
    const auto last = call.args.next();
    range.take_unit(call.args);
    range.last = to_integer(last);
  }
  const auto bytes = call.db.read_string(key);
  if (!bytes) {
    call.reply.integer(bit == 1 ? -1 : 0);
    co_return;
  }
  const auto [begin, end] = range.within(*bytes);
  size_t found = begin;
  for (size_t searched = begin; found == searched && searched < end;) {
    searched = std::min(searched + kBitsInAStep, end);
    found = bitmap::find(*bytes, bit == 1, found, searched);
    co_await call.pause();
  }
  // With no end given, the string counts as followed by zeros.
  const bool is_found = found < end || (bit == 0 && !has_end && begin < end);
  call.reply.integer(is_found ? static_cast<int64_t>(found) : -1);
}

bitmap::Operation take_operation(Arguments& args) {
  using enum bitmap::Operation;
  constexpr auto kNames =
      std::to_array<std::pair<std::string_view, bitmap::Operation>>({{"and", kAnd},
                                                                     {"or", kOr},
                                                                     {"xor", kXor},
                                                                     {"not", kNot},
                                                                     {"diff", kFirstOnly},
                                                                     {"diff1", kOthersOnly},
                                                                     {"andor", kFirstAndAnother},
                                                                     {"one", kExactlyOne}});
  for (const auto& [name, operation] : kNames) {
    if (!args.accept(name)) continue;
    const size_t sources = args.size() - 1;
    if (operation == kNot && sources != 1)
      throw CommandError("ERR BITOP NOT must be called with a single source key.");
    if (sources < 2 &&
        (operation == kFirstOnly || operation == kOthersOnly || operation == kFirstAndAnother)) {
      throw CommandError("ERR BITOP " + uppercase(name) +
                         " must be called with at least two source keys.");
    }
    return operation;
  }
  throw CommandError(errors::kSyntax);
}

Job bitop(Call& call) {
  const bitmap::Operation operation = take_operation(call.args);
  const auto destination = call.args.next();
  std::vector<std::string_view> sources;
  size_t size = 0;
  for (const std::string_view key : call.args.rest()) {
    sources.push_back(call.db.read_string(key).value_or(""));
    size = std::max(size, sources.back().size());
  }
  call.reply.integer(size);
  // Valkey lacks some operations, and so is sent their results.
  const bool is_spelled = call.context.journal.wants_results() && !is_portable(call.request);
  Effects spelled;
  if (size == 0) {
    if (is_spelled) spelled.add(call.db.index(), Keys{"DEL", destination});
    if (call.db.erase(destination)) call.log_as(call.request, spelled);
    co_return;
  }
  Value::Ptr result = Value::make(destination, Encoding::kString);
  call.check_room_for(size);
  Value::resize(result, size);
  const size_t step = std::max<size_t>(kBitsInAStep / 8 / sources.size() / 1024, 1) * 1024;
  for (size_t done = 0; done < size; done += step) {
    bitmap::combine(operation, sources, {result->data() + done, std::min(step, size - done)});
    for (std::string_view& rest : sources) rest.remove_prefix(std::min(step, rest.size()));
    co_await call.pause();
  }
  if (is_spelled) spelled.add(call.db.index(), Keys{"SET", destination, result->payload()});
  call.events = &events::kSet;
  call.db.put(std::move(result));
  call.log_as(call.request, spelled);
}

}  // namespace

Rows bitmaps() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"setbit", 4, kWrite | kGrows, kOneKey, setbit, "key offset value",
       "Sets or clears a bit, and returns what it was."},
      {"getbit", 3, kRead | kFast, kOneKey, getbit, "key offset", "Returns a bit."},
      {"bitcount", -2, kRead | kLocksKeys, kOneKey, bitcount, "key [start end [BYTE | BIT]]",
       "Counts the bits that are set."},
      {"bitpos", -3, kRead | kLocksKeys, kOneKey, bitpos, "key bit [start [end [BYTE | BIT]]]",
       "Finds the first bit that is set, or clear."},
      {"bitop",
       -4,
       kWrite | kGrows | kLocksKeys,
       {2, -1, 1, 0, 2},
       bitop,
       "(AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE) destination key...",
       "Combines bitmaps into one."},
  });
  return kRows;
}

}  // namespace venn::families
