#include "transfer/date_sorter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "support/simulated_disk.h"

namespace tidings {
namespace {

TEST(DateSorter, IsAStableSortWhateverTheSizeOfItsRuns) {
  for (const size_t runBytes : {1, 700, 20'000, 1 << 20}) {
    std::mt19937 random(runBytes);
    SimulatedDisk disk;
    DateSorter sorter({&disk, ""}, runBytes);
    std::vector<std::pair<int64_t, std::string>> records;
    for (int i = 0; i < 500; ++i) {
      const std::string filling(random() % 300, 'x');
      records.emplace_back(static_cast<int64_t>(random() % 60) - 10, std::to_string(i) + filling);
      sorter.add(records.back().first, {std::to_string(i), filling});
    }
    std::ranges::stable_sort(records, {}, [](const auto& record) { return record.first; });
    size_t count = 0;
    sorter.drain([&](std::string_view record) { EXPECT_EQ(record, records.at(count++).second); });
    EXPECT_EQ(count, records.size());
  }
}

}  // namespace
}  // namespace tidings
