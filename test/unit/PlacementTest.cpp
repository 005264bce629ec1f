//===- PlacementTest.cpp - Buffers in one workspace -----------------------===//

#include "Schedule/Placement.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir::qexec;

static int64_t place(llvm::ArrayRef<Allocation> allocations) {
  std::vector<Allocation> placed = allocations;
  return assignOffsets(placed, 64);
}

TEST(Placement, NothingNeedsNoBytes) { EXPECT_EQ(place({}), 0); }

TEST(Placement, AChainNeedsTwoBuffers) {
  std::vector<Allocation> chain;
  chain.reserve(10);
  for (int64_t step = 0; step < 10; ++step)
    chain.push_back({128, {step, step + 1}});
  EXPECT_EQ(place(chain), 256);
}

TEST(Placement, SmallBuffersFillHoles) {
  EXPECT_EQ(place({{640, {0, 1}}, {640, {1, 3}}, {64, {2, 2}}, {500, {2, 3}}}),
            1280);
}

TEST(Placement, GivenOffsetsStay) {
  EXPECT_EQ(place({{640, {0, 1}}, {10, {1, 1}, 128}}), 192 + 640);
}

TEST(Placement, EachTakesTheLowestGapThatTheLargerLeave) {
  std::mt19937 random(1);
  auto below = [&](int64_t limit) {
    return static_cast<int64_t>(random() % limit);
  };
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Allocation> all(1 + below(40));
    int64_t bytes = 1000;
    for (Allocation &each : all) {
      int64_t first = below(20);
      bytes -= below(25);
      each = {bytes, {first, first + below(9)}};
    }
    int64_t end = assignOffsets(all, 64);
    for (auto each = all.begin(); each != all.end(); ++each) {
      int64_t lowest = 0;
      while (std::any_of(all.begin(), each, [&](const Allocation &other) {
        return other.lifetime.first <= each->lifetime.last &&
               each->lifetime.first <= other.lifetime.last &&
               *other.offset < lowest + each->bytes &&
               lowest < *other.offset + other.bytes;
      }))
        lowest += 64;
      ASSERT_EQ(each->offset, lowest);
      ASSERT_LE(lowest + each->bytes, end);
    }
  }
}

TEST(Placement, SearchClosesHolesThatTheLargestFirstLeaves) {
  std::vector<Allocation> chain{
      {640, {0, 1}}, {512, {1, 2}}, {512, {2, 3}}, {640, {3, 4}}};
  EXPECT_EQ(place(chain), 640 + 512 + 512);
  EXPECT_EQ(findPeak(chain, 64), 640 + 512);
  EXPECT_EQ(packTightly(chain, 64), 640 + 512);
  for (size_t i = 1; i < chain.size(); ++i)
    EXPECT_TRUE(*chain[i].offset + chain[i].bytes <= *chain[i - 1].offset ||
                *chain[i - 1].offset + chain[i - 1].bytes <= *chain[i].offset);
}

TEST(ByteRanges, GapsOpenAndClose) {
  ByteRanges taken;
  taken.add(0, 64);
  taken.add(128, 512);
  EXPECT_EQ(taken.findGap(64), 64);
  EXPECT_EQ(taken.findGap(65), 512);
  taken.add(64, 128);
  EXPECT_EQ(taken.getLargestGap(600), 88);
  taken.remove(192, 448);
  EXPECT_EQ(taken.getLargestGap(600), 256);
  EXPECT_EQ(taken.findGap(64, /*least=*/400), 512);
}
