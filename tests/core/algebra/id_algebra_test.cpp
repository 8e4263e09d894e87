#include <deque>

#include "core/algebra/algebra_model.h"
#include "core/ids/id_shapes.h"

namespace venn::test {
namespace {

// Sets of ids, each beside the list of what it holds.
class IdSets {
 public:
  // Small ones become intsets.
  Expression add(const IdList& ids) {
    Value::Ptr value = Value::make("", std::make_unique<Hashtable>(shared_dictionary()));
    value->table().ids() = table_of(ids);
    Set(value, context_with(limits_)).compact();
    const Value* const added = sets_.emplace_back(std::move(value), ids).first.get();
    return Expression(SetView(added));
  }

  bool evaluates_rightly(const Expression& expression) const {
    const IdList expected = model_of(expression);
    const Value::Ptr stored = stored_result(expression);
    IdList found;
    SetView(stored.get()).scan(0, SIZE_MAX, [&](Member member) {
      found.push_back(to_id(static_cast<int64_t>(member.identity())));
    });
    return found == expected && SetView(stored.get()).size() == expected.size() &&
           counted_result(expression) == expected.size() &&
           counted_result(expression, 100) == std::min<size_t>(100, expected.size());
  }

 private:
  IdList model_of(const Expression& expression) const {
    if (expression.is_input()) {
      return std::ranges::find(sets_, expression.set.value(),
                               [](const auto& set) { return set.first.get(); })
          ->second;
    }
    IdList result = model_of(expression.operands.front());
    for (const Expression& operand : std::span(expression.operands).subspan(1))
      result = model_combination(expression.op, result, model_of(operand));
    return result;
  }

  SetLimits limits_;
  std::deque<std::pair<Value::Ptr, IdList>> sets_;
};

class IdAlgebra : public OnEachInstructionSet {
 protected:
  Expression nested(std::span<const Expression> inputs, size_t depth) {
    if (depth == 0) return inputs[random.below(inputs.size())];
    std::vector<Expression> operands;
    for (size_t count = 2 + random.below(2); count > 0; --count)
      operands.push_back(nested(inputs, random.below(depth)));
    return {kOperators.at(random.below(kOperators.size())), std::move(operands)};
  }

  IdSets sets;
};

INSTANTIATE_TEST_SUITE_P(, IdAlgebra, testing::ValuesIn(supported_vector_kernels()),
                         OnEachInstructionSet::name);

TEST_P(IdAlgebra, FollowsTheModelForEveryPairingOfContainers) {
  for (size_t pairing = 0; pairing < kTextureCount * kTextureCount; ++pairing) {
    const uint64_t start = kChunkStarts.at(pairing % kChunkStarts.size());
    std::vector<Expression> pair;
    for (const size_t texture : {pairing / kTextureCount, pairing % kTextureCount}) {
      // Another chunk keeps a small container from being an intset.
      IdList ids;
      add_chunk(static_cast<Texture>(texture), start, random, ids);
      add_chunk(Texture::kShortRuns, uint64_t{7} << 20, random, ids);
      std::ranges::sort(ids);
      pair.push_back(sets.add(ids));
    }
    for (const Operator op : kOperators)
      ASSERT_TRUE(sets.evaluates_rightly({op, pair}))
          << pairing << " under " << static_cast<int>(op);
  }
}

// A thousand chunks, each with up to 48 runs of one length.
IdList short_containers(size_t run, Random& random) {
  IdList ids;
  for (uint64_t chunk = 0; chunk < 1000; ++chunk) {
    const size_t one_in = 1 + random.below(12);
    for (size_t place = 0; place < 48; ++place) {
      const uint64_t first = (chunk * kChunkSize) + (place * (run == 1 ? 1394 : run));
      const size_t length = random.below(one_in) == 0 ? run : 0;
      for (size_t i = 0; i < length; ++i) ids.push_back(first + i);
    }
  }
  return ids;
}

// Their ends fall at every place in a vector.
TEST_P(IdAlgebra, FollowsTheModelForShortArraysAndRuns) {
  for (const size_t run : {1U, 4U}) {
    const std::vector pair = {sets.add(short_containers(run, random)),
                              sets.add(short_containers(run, random))};
    for (const Operator op : kOperators) EXPECT_TRUE(sets.evaluates_rightly({op, pair})) << run;
  }
}

TEST_P(IdAlgebra, FollowsTheModelWhereLeavesOfEveryFormMeet) {
  std::vector<Expression> inputs;
  for (int i = 0; i < 8; ++i) {
    IdList ids = varied_ids(random);
    inputs.push_back(sets.add(ids));
    std::erase_if(
        ids, [&, one_in = ids.size() / 200](uint64_t) { return random.below(one_in + 1) != 0; });
    inputs.push_back(sets.add(ids));
  }
  for (int i = 0; i < 150; ++i) ASSERT_TRUE(sets.evaluates_rightly(nested(inputs, 3))) << i;
  for (const Operator op : kOperators) EXPECT_TRUE(sets.evaluates_rightly({op, inputs}));
}

TEST_P(IdAlgebra, FollowsTheModelForHundredsOfInputs) {
  for (const uint64_t stride : {uint64_t{1}, uint64_t{700}, uint64_t{1} << 47}) {
    for (const bool are_apart : {false, true}) {
      IdList first(30'000);
      std::ranges::generate(first,
                            [&, next = uint64_t{0}]() mutable { return stride * (next += 2); });
      std::vector<Expression> inputs = {sets.add(first)};
      for (uint64_t i = 0; i < 150; ++i) {
        std::set<uint64_t> ids = {first[77], UINT64_MAX - random.below(3)};
        for (size_t left = random.below(i % 10 == 0 ? 2000 : 100); left > 0; --left)
          ids.insert(stride * (are_apart ? (i * 500) + random.below(600) : random.below(80'000)));
        inputs.push_back(sets.add({ids.begin(), ids.end()}));
      }
      for (const Operator op : kOperators)
        ASSERT_TRUE(sets.evaluates_rightly({op, inputs}))
            << stride << " under " << static_cast<int>(op);
    }
  }
}

TEST_P(IdAlgebra, UnitesManySetsOfEveryTexture) {
  std::vector<Expression> inputs;
  inputs.reserve(40);
  for (int i = 0; i < 40; ++i) inputs.push_back(sets.add(varied_ids(random)));
  EXPECT_TRUE(sets.evaluates_rightly({Operator::kUnion, inputs}));
}

TEST(IdAlgebraSteps, SpellOutLongRunsALittleAtATime) {
  IdList ids;
  Random random(1);
  for (const uint64_t start : {kChunkStarts[0], kChunkStarts[5]})
    add_chunk(Texture::kFull, start, random, ids);
  IdSets sets;
  IdList seen;
  VisitingSink sink(SIZE_MAX, [&](std::string_view text) {
    seen.push_back(to_id(parse_integer(text).value_or(0)));
  });
  Evaluation evaluation(sets.add(ids), shared_dictionary(), sink);
  for (size_t before = 0; evaluation.step(); before = seen.size())
    ASSERT_LE(seen.size() - before, 2048);
  EXPECT_EQ(seen, ids);
}

}  // namespace
}  // namespace venn::test
