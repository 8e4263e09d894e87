#include <cmath>
#include <map>

#include "core/ids/id_shapes.h"

namespace venn::test {
namespace {

using IdModel = std::set<uint64_t>;

bool mirrors(const IdTable& table, const IdModel& model) {
  return table.size() == model.size() && std::ranges::equal(ids_of(table), model) &&
         std::ranges::all_of(model, [&](uint64_t id) {
           return table.contains(id) && table.contains(id + 1) == model.contains(id + 1);
         });
}

IdList stepped_ids(size_t count, uint64_t stride) {
  IdList ids(count);
  for (size_t i = 0; i < count; ++i) ids[i] = i * stride;
  return ids;
}

double bytes_an_id(const IdTable& table) {
  return static_cast<double>(table.memory_usage()) / static_cast<double>(table.size());
}

class IdTables : public OnEachInstructionSet {};

INSTANTIATE_TEST_SUITE_P(, IdTables, testing::ValuesIn(supported_vector_kernels()),
                         OnEachInstructionSet::name);

TEST_P(IdTables, FollowTheModelAndLeaveCopiesAlone) {
  IdTable table;
  IdModel model;
  for (int round = 0; round < 8; ++round) {
    const IdTable copy = table;
    const IdModel copied = model;
    IdList added = varied_ids(random);
    if (round % 3 == 1) added = shuffled(added, random);
    if (round % 3 == 2) std::ranges::reverse(added);
    for (const uint64_t id : added) ASSERT_EQ(table.insert(id), model.insert(id).second);
    ASSERT_TRUE(mirrors(table, model)) << "round " << round;

    IdList removed = shuffled({model.begin(), model.end()}, random);
    removed.resize(round == 7 ? removed.size() : random.below(removed.size()));
    for (const uint64_t id : removed) {
      ASSERT_EQ(table.erase(id), model.erase(id) == 1);
      ASSERT_FALSE(table.erase(id));
    }
    ASSERT_TRUE(mirrors(table, model)) << "round " << round;
    ASSERT_TRUE(mirrors(copy, copied)) << "round " << round;
  }
  EXPECT_EQ(table.memory_usage(), 0);
}

TEST_P(IdTables, AreAppendedToInBatchesThatEndAnywhere) {
  for (int round = 0; round < 10; ++round) {
    const IdList ids = varied_ids(random);
    IdTable table;
    for (Ids rest = ids; !rest.empty();) {
      const size_t count = std::min<size_t>(rest.size(), 1 + random.below(size_t{4} << round));
      table.append(IdBlock(rest.first(count)));
      rest = rest.subspan(count);
    }
    ASSERT_TRUE(mirrors(table, {ids.begin(), ids.end()}));
    const auto middle = ids.begin() + static_cast<ptrdiff_t>(random.below(ids.size()));
    EXPECT_EQ(ids_of(table, *middle), IdList(middle, ids.end()));
  }
}

TEST_P(IdTables, DrawEveryIdAlike) {
  IdList ids = {5};
  add_chunk(Texture::kShortRuns, 1 * kChunkSize, random, ids);
  add_chunk(Texture::kArray, 2 * kChunkSize, random, ids);
  add_chunk(Texture::kBitmap, 3 * kChunkSize, random, ids);
  for (uint64_t i = 1; i < 600; ++i) ids.push_back(i << 40);
  IdTable table = table_of(ids);
  // A computed bitmap may be too sparse for guessing.
  WorkingMemory memory;
  Arena arena = memory.arena();
  IdList sparse = stepped_ids(700, 93);
  for (uint64_t& id : sparse) id += kChunkStarts.back();
  const Container bitmap =
      Container::of_ids(sparse, arena).in_form(Container::Form::kBitmap, arena);
  table.append(IdBlock(Containers(&bitmap, 1)));

  constexpr double kEach = 30;
  std::map<uint64_t, double> counts;
  for (size_t left = table.size() * 30; left > 0; --left) ++counts[table.pick(random)];
  ASSERT_TRUE(std::ranges::equal(counts, ids_of(table), {}, [](auto pair) { return pair.first; }));
  double chi_square = 0;
  for (const auto& [id, count] : counts) chi_square += (count - kEach) * (count - kEach) / kEach;
  const auto freedom = static_cast<double>(counts.size());
  EXPECT_NEAR(chi_square, freedom, 4 * std::sqrt(2 * freedom));
}

TEST(IdTable, TakesItsBestFormWhateverTheOrderOfWrites) {
  Random random(1);
  const std::vector<std::pair<uint64_t, double>> strides_and_bytes = {
      {1, 0.01}, {2, 0.3}, {50, 2.6}, {4000, 3.6}, {uint64_t{1} << 40, 10}};
  for (const auto& [stride, most] : strides_and_bytes) {
    const IdList ids = stepped_ids(stride < 3 ? 131'072 : 20'000, stride);
    EXPECT_LT(bytes_an_id(table_of(ids)), most) << stride;
    EXPECT_LT(bytes_an_id(table_of(shuffled(ids, random))), most) << stride;
  }
  IdTable thinned = table_of(stepped_ids(131'072, 1));
  for (const uint64_t id : shuffled(ids_of(thinned), random)) {
    if (id % 100 != 0) thinned.erase(id);
  }
  EXPECT_LT(bytes_an_id(thinned), 3);
}

TEST(IdTable, GrowsAndShrinksThroughThreeLevelsAndIsDismantledAroundACopy) {
  const IdList ids = stepped_ids(1'200'000, uint64_t{1} << 43);
  IdTable table = table_of(ids);
  const IdTable copy = table;
  for (const uint64_t id : Ids(ids).subspan(1000, 600'000)) ASSERT_TRUE(table.erase(id));
  for (const uint64_t id : Ids(ids).subspan(300'000, 1000)) ASSERT_TRUE(table.insert(id));
  IdList expected = ids;
  expected.erase(expected.begin() + 301'000, expected.begin() + 601'000);
  expected.erase(expected.begin() + 1000, expected.begin() + 300'000);
  EXPECT_EQ(ids_of(table), expected);
  Random random(1);
  for (int i = 0; i < 1000; ++i) ASSERT_TRUE(table.contains(table.pick(random)));

  size_t steps = 0;
  while (table.dismantle_some()) ++steps;
  EXPECT_GT(steps, 5);
  EXPECT_EQ(ids_of(copy), ids);
}

TEST_P(IdTables, KernelsPackAndRaiseRegistersAndCountUnalignedBits) {
  constexpr size_t kCount = 128;
  std::array<uint8_t, 3 * kCount> packed{};
  std::ranges::generate(packed, [&] { return static_cast<uint8_t>(random()); });
  std::array<std::array<uint8_t, kCount>, 4> planes{};
  vector_kernels().raise_planes(
      packed.data(), kCount,
      {planes[0].data(), planes[1].data(), planes[2].data(), planes[3].data()});
  for (size_t i = 0; i < 4 * kCount; ++i) {
    const size_t at = i / 4 * 3;
    const int bits = packed.at(at) | (packed.at(at + 1) << 8) | (packed.at(at + 2) << 16);
    ASSERT_EQ(planes.at(i % 4).at(i / 4), (bits >> (6 * (i % 4))) & 63);
  }
  std::array<uint8_t, 3 * kCount> repacked{};
  vector_kernels().pack_planes(
      repacked.data(), kCount,
      {planes[0].data(), planes[1].data(), planes[2].data(), planes[3].data()});
  EXPECT_EQ(repacked, packed);

  size_t bits = 0;
  for (const uint8_t byte : std::span(packed).subspan(3, size_t{8} * 19))
    bits += static_cast<size_t>(std::popcount(byte));
  EXPECT_EQ(vector_kernels().count_bits(&packed[3], 19), bits);
}

}  // namespace
}  // namespace venn::test
