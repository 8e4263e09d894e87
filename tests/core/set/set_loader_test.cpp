#include "venn/core/set/set_loader.h"

#include <gtest/gtest.h>

#include "core/set/mirrored_set.h"

namespace venn::test {
namespace {

void load_all(SetLoader& loader, const Names& members, size_t expected) {
  loader.start("label", expected);
  for (const std::string& member : members) loader.add(member);
  loader.complete();
}

class LoaderOfShape : public testing::TestWithParam<Shape> {};

INSTANTIATE_TEST_SUITE_P(, LoaderOfShape, testing::ValuesIn(kShapes),
                         [](const auto& test) { return name_of(test.param); });

TEST_P(LoaderOfShape, BuildsWhatAddingAndCompactingWould) {
  for (const SetLimits& limits : {SetLimits{}, SetLimits{0, 0, 0}, SetLimits{4, 200, 300}}) {
    SetLoader loader(context_with(limits));
    for (const size_t size : {1U, 5U, 128U, 129U, 512U, 513U, 7000U}) {
      MirroredSet set(limits);
      set.add(members_between(GetParam(), 0, size));
      set.edit().compact();
      const Encoding encoding = set.encoding();
      // In the order of their texts and in a set's own, with a count that is right and wrong.
      for (const Names& members : {Names(set.model.begin(), set.model.end()), list(set.view())}) {
        load_all(loader, members, members.front() == *set.model.begin() ? size : 20 * size);
        ASSERT_FALSE(loader.has_repeats());
        set.value = loader.finish();
        ASSERT_EQ(set.encoding(), encoding) << size;
        ASSERT_TRUE(set.agrees()) << size;
      }
      ASSERT_TRUE(set.add(members_between(GetParam(), size / 2, size + 50)));
      ASSERT_TRUE(set.agrees());
    }
  }
}

TEST_P(LoaderOfShape, NoticesARepeat) {
  const SetLimits limits;
  SetLoader loader(context_with(limits));
  for (const size_t size : {1U, 100U, 128U, 512U, 5000U}) {
    Names members = members_between(GetParam(), 0, size);
    members.push_back(members[size / 2]);
    load_all(loader, members, 0);
    EXPECT_TRUE(loader.has_repeats()) << size;
  }
}

}  // namespace
}  // namespace venn::test
