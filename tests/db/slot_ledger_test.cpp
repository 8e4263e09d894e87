#include "venn/db/slot_ledger.h"

#include <gtest/gtest.h>

namespace venn {
namespace {

// Snapshots hold this text, so it must keep its meaning.
TEST(SlotLedger, IsStoredAsRuns) {
  constexpr std::string_view kStored = "0,2,a,,\n3,3,a,b,\n5,5,,,c\n16382,16383,a,,,7\n";
  SlotLedger ledger;
  ASSERT_TRUE(ledger.decode(kStored));
  EXPECT_EQ(ledger.records().size(), 7U);
  EXPECT_EQ(ledger.records().at(3), (SlotRecord{"a", "b", ""}));
  EXPECT_EQ(ledger.records().at(5), (SlotRecord{"", "", "c"}));
  EXPECT_EQ(ledger.encode(), kStored);
  ledger.put(16383, {"b", "", "", 6});
  EXPECT_EQ(ledger.records().at(16383), (SlotRecord{"a", "", "", 7}));
  for (const char* damaged : {"0,1,a,", "0,1,a,,,-1", "0,1,a,,,1,2", "1,0,a,,", "0,16384,a,,",
                              "0,0,a b,,", "0,5,,,\n5,6,,,"})
    EXPECT_FALSE(SlotLedger().decode(damaged)) << damaged;
}

}  // namespace
}  // namespace venn
