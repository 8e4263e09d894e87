// Part of each_target.h.

namespace venn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::CappedTag<uint8_t, 64>;

HWY_INLINE void raise_registers(uint8_t* held, hn::Vec<Bytes> bits) {
  const Bytes d;
  hn::StoreU(hn::Max(hn::LoadU(d, held), hn::And(bits, hn::Set(d, 63))), d, held);
}

inline void raise_planes(const uint8_t* packed, size_t count, std::array<uint8_t*, 4> planes) {
  const Bytes d;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    auto low = hn::Zero(d);
    auto middle = low;
    auto high = low;
    hn::LoadInterleaved3(d, packed + (3 * i), low, middle, high);
    raise_registers(planes[0] + i, low);
    raise_registers(planes[1] + i, hn::Or(hn::ShiftRight<6>(low), hn::ShiftLeft<2>(middle)));
    raise_registers(planes[2] + i, hn::Or(hn::ShiftRight<4>(middle), hn::ShiftLeft<4>(high)));
    raise_registers(planes[3] + i, hn::ShiftRight<2>(high));
  }
}

inline void pack_planes(uint8_t* packed, size_t count, std::array<const uint8_t*, 4> planes) {
  const Bytes d;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto second = hn::LoadU(d, planes[1] + i);
    const auto third = hn::LoadU(d, planes[2] + i);
    const auto low = hn::Or(hn::LoadU(d, planes[0] + i), hn::ShiftLeft<6>(second));
    const auto middle = hn::Or(hn::ShiftRight<2>(second), hn::ShiftLeft<4>(third));
    const auto high =
        hn::Or(hn::ShiftRight<4>(third), hn::ShiftLeft<2>(hn::LoadU(d, planes[3] + i)));
    hn::StoreInterleaved3(low, middle, high, d, packed + (3 * i));
  }
}

}  // namespace venn::HWY_NAMESPACE
