//===- MemoryPlanTest.cpp - Buffers in one workspace ----------------------===//

#include "quant-opt/Conversion/MemoryPlan.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir::qgraph;

TEST(MemoryPlan, NothingNeedsNoBytes) {
  EXPECT_EQ(planMemory({}, 64).bytes, 0);
}

TEST(MemoryPlan, AChainNeedsTwoBuffers) {
  std::vector<BufferLifetime> chain;
  chain.reserve(10);
  for (int64_t step = 0; step < 10; ++step)
    chain.push_back({128, step, step + 1});
  EXPECT_EQ(planMemory(chain, 64).bytes, 256);
}

TEST(MemoryPlan, SmallBuffersFillHoles) {
  MemoryPlan plan =
      planMemory({{640, 0, 1}, {640, 1, 3}, {64, 2, 2}, {500, 2, 3}}, 64);
  EXPECT_EQ(plan.bytes, 1280);
}

TEST(MemoryPlan, LiveBuffersNeverOverlap) {
  std::mt19937 random(1);
  auto below = [&](int64_t limit) {
    return static_cast<int64_t>(random() % limit);
  };
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<BufferLifetime> buffers(1 + below(40));
    for (BufferLifetime &buffer : buffers) {
      int64_t first = below(20);
      buffer = {1 + below(1000), first, first + below(6)};
    }
    MemoryPlan plan = planMemory(buffers, 64);
    for (size_t i = 0; i < buffers.size(); ++i) {
      int64_t end = plan.offsets[i] + buffers[i].bytes;
      ASSERT_EQ(plan.offsets[i] % 64, 0);
      ASSERT_LE(end, plan.bytes);
      for (size_t j = 0; j < i; ++j)
        ASSERT_TRUE(buffers[i].last < buffers[j].first ||
                    buffers[j].last < buffers[i].first ||
                    end <= plan.offsets[j] ||
                    plan.offsets[j] + buffers[j].bytes <= plan.offsets[i]);
    }
  }
}
