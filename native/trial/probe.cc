#include "trial/probe.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>
#include <random>

namespace tidings {
namespace {

constexpr size_t kRounds = 500;
constexpr size_t kSyncs = 100;
constexpr size_t kPiece = size_t{64} << 10;

template <typename Call>
double secondsFor(Call call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

FolderCosts probeFolder(Folder& folder, uint64_t entries) {
  const std::string article(2048, 'x');
  std::vector<double> creates;
  std::vector<double> stats;
  std::vector<double> unlinks;
  const Cost all = costOf([&] {
    for (size_t round = 0; round < kRounds; ++round) {
      const std::string name = std::to_string(entries + round);
      creates.push_back(secondsFor([&] { folder.writeNew(name, article); }));
      stats.push_back(secondsFor([&] { folder.kindOf(name); }));
      unlinks.push_back(secondsFor([&] { folder.remove(name); }));
    }
    return kRounds;
  });
  return {entries, medianOf(creates), medianOf(stats), medianOf(unlinks), all};
}

}  // namespace

std::vector<FolderCosts> probeFolders(FileSystem& disk, const std::string& scratch) {
  const std::unique_ptr<Folder> folder = disk.openFolder(scratch + "/names");
  std::vector<FolderCosts> costs;
  uint64_t others = 0;
  for (uint64_t entries = 1; entries <= 10'000; entries *= 10) {
    while (others + 1 < entries) folder->writeNew(std::to_string(others++), "");
    folder->syncVolume();
    costs.push_back(probeFolder(*folder, entries));
  }
  return costs;
}

Cost probeSync(FileSystem& disk, const std::string& scratch) {
  const std::unique_ptr<File> file = disk.create(scratch + "/synced");
  const std::string block(4096, 'x');
  file->sync();
  return costOf([&] {
    for (size_t i = 0; i < kSyncs; ++i) {
      file->write(i * block.size(), block);
      file->sync();
    }
    return kSyncs;
  });
}

std::vector<std::pair<unsigned, Cost>> probeReads(FileSystem& disk, const std::string& scratch, uint64_t fileBytes) {
  const std::unique_ptr<File> file = disk.create(scratch + "/read");
  std::mt19937 random(std::random_device{}());
  std::string noise(kPiece, '\0');  // so that a file system that compresses gains nothing
  std::ranges::generate(noise, [&random] { return static_cast<char>(random()); });
  std::vector<uint64_t> order(fileBytes / kPiece);
  std::iota(order.begin(), order.end(), 0);
  for (const uint64_t piece : order) file->write(piece * kPiece, noise);
  file->sync();
  std::ranges::shuffle(order, random);

  std::vector<std::pair<unsigned, Cost>> costs;
  for (unsigned readers = 1; readers <= 16; readers *= 2) {
    file->uncache();
    std::atomic<size_t> next = 0;
    const auto read = [&] {
      std::string into(kPiece, '\0');
      uint64_t bytes = 0;
      for (size_t at = next++; at < order.size(); at = next++) bytes += file->read(order[at] * kPiece, into);
      return bytes;
    };
    costs.emplace_back(readers, costOf([&] {
                         std::vector<std::future<uint64_t>> running(readers);
                         for (auto& one : running) one = std::async(std::launch::async, read);
                         uint64_t bytes = 0;
                         for (auto& one : running) bytes += one.get();
                         return bytes;
                       }));
  }
  return costs;
}

}  // namespace tidings
