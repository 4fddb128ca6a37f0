#include "tree/tree_files.h"

#include <gtest/gtest.h>

#include "support/simulated_disk.h"

namespace tidings {
namespace {

TEST(PowerCutInTheTree, LosesNoFileThatTheMarkHasPassed) {
  const std::string article(2000, 'x');
  unsigned marksKept = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    SimulatedDisk disk;
    {
      TreeFiles files(disk, "/tree", 7);
      files.add(std::array{NamedLink{"a.b", 1}}, article);
      files.saveMark({.epoch = 7, .sequence = 2});
    }
    disk.restart(SimulatedDisk::Loss::atRandom, seed);
    if (TreeFiles(disk, "/tree", 7).mark().sequence != 2) continue;
    ++marksKept;
    ASSERT_TRUE(disk.filesUnder("/tree")["a/b/1"] == article) << seed;
  }
  EXPECT_GT(marksKept, 0U);
}

}  // namespace
}  // namespace tidings
