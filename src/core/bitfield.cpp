#include "venn/core/bitfield.h"

#include "venn/core/bitmap.h"

namespace venn::bitmap {
namespace {

__extension__ using Int128 = __int128;

int64_t from_low_bits(const Field& field, uint64_t bits) {
  const unsigned unused = 64 - field.width;
  if (field.is_signed) return static_cast<int64_t>(bits << unused) >> unused;
  return static_cast<int64_t>((bits << unused) >> unused);
}

std::optional<int64_t> fit(const Field& field, Int128 value, Overflow overflow) {
  const Int128 max = (Int128{1} << (field.width - (field.is_signed ? 1 : 0))) - 1;
  const Int128 min = field.is_signed ? -max - 1 : 0;
  if (overflow == Overflow::kWrap || (value >= min && value <= max))
    return from_low_bits(field, static_cast<uint64_t>(value));
  if (overflow == Overflow::kFail) return {};
  return static_cast<int64_t>(value < min ? min : max);
}

}  // namespace

std::optional<Field> Field::of_type(std::string_view type) {
  const bool has_sign = type.starts_with('i');
  if (!has_sign && !type.starts_with('u')) return {};
  const int64_t bits = parse_integer(type.substr(1)).value_or(0);
  if (bits < 1 || bits > (has_sign ? 64 : 63)) return {};
  return Field{has_sign, static_cast<unsigned>(bits)};
}

int64_t Field::read(std::string_view bytes) const {
  uint64_t bits = 0;
  for (size_t bit = offset; bit < offset + width; ++bit)
    bits = (bits << 1) | (get(bytes, bit) ? 1U : 0U);
  return from_low_bits(*this, bits);
}

void Field::write(char* bytes, int64_t value) const {
  const auto changed = static_cast<uint64_t>(value ^ read({bytes, bytes_needed()}));
  for (unsigned i = 0; i < width; ++i) {
    if (((changed >> i) & 1U) != 0) flip(bytes, offset + width - 1 - i);
  }
}

std::optional<int64_t> Field::assigned(int64_t value, Overflow overflow) const {
  // To an unsigned field a negative value is a huge one, so it saturates upwards.
  return fit(*this, is_signed ? Int128{value} : Int128{static_cast<uint64_t>(value)}, overflow);
}

std::optional<int64_t> Field::incremented(int64_t value, int64_t amount, Overflow overflow) const {
  return fit(*this, Int128{value} + amount, overflow);
}

}  // namespace venn::bitmap
