#include "store/reserved_numbers.h"

#include "log/sealed_file.h"
#include "log/serial.h"

namespace tidings {

constexpr std::string_view kReservedMagic = "TDNG-NUM";
constexpr const char* kReservedFile = "reserved-numbers";
constexpr uint64_t kShareWorthSaving = 16;

ReservedNumbers::ReservedNumbers(FileSystem& disk, std::string folder, uint64_t count)
    : disk_(disk), folder_(std::move(folder)), count_(count) {
  const std::string path = folder_ + "/" + kReservedFile;
  if (!disk_.exists(path)) return;
  const auto mapping = disk_.map(path);
  const auto payload = unseal(kReservedMagic, mapping->bytes(), path);
  if (!payload) return;
  ByteReader reader(*payload);
  limits_.ofNewGroups = reader.take<uint64_t>();
  while (!reader.done()) limits_.byGroup.push_back(reader.take<uint64_t>());
  saved_ = limits_;
}

bool ReservedNumbers::cover(std::span<const Link> links) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(links, [this](const Link& link) { return link.number() <= limits_.of(link.group()); });
}

uint64_t ReservedNumbers::left(const Groups& groups) {
  const std::scoped_lock lock(mutex_);
  uint64_t fewest = count_;
  for (uint32_t id = 0; id < groups.size(); ++id)
    fewest = std::min(fewest, limits_.of(id) - std::min(limits_.of(id), groups[id].high));
  return fewest;
}

void ReservedNumbers::propose(const Groups& groups) {
  Limits next{groups.highOfNew() + count_, {}};
  next.byGroup.reserve(groups.size());
  for (uint32_t id = 0; id < groups.size(); ++id) next.byGroup.push_back(groups[id].high + count_);
  const std::scoped_lock lock(mutex_);
  const auto lower = [this](uint64_t& limit, uint64_t most) {
    lowered_ = lowered_ || limit > most;
    limit = std::min(limit, most);
  };
  lower(limits_.ofNewGroups, next.ofNewGroups);
  for (size_t id = 0; id < limits_.byGroup.size(); ++id) lower(limits_.byGroup[id], next.of(id));
  proposed_ = std::move(next);
}

void ReservedNumbers::saveIfLowered() {
  std::unique_lock lock(mutex_);
  if (!lowered_) return;
  const Limits now = limits_;
  lock.unlock();
  save(now);
  lock.lock();
  lowered_ = false;
}

// The file is rewritten only when a start would otherwise have noticeably less to go on with.
void ReservedNumbers::confirm() {
  std::unique_lock lock(mutex_);
  if (!proposed_) return;
  const Limits now = std::move(*proposed_);
  proposed_.reset();
  limits_ = now;
  lock.unlock();
  bool due = now.ofNewGroups != saved_.ofNewGroups;
  for (size_t id = 0; id < now.byGroup.size() && !due; ++id)
    due = now.byGroup[id] > saved_.of(id) + (count_ / kShareWorthSaving);
  if (due) save(now);
}

void ReservedNumbers::save(const Limits& limits) {
  const std::string payload = std::string(bytesOf(limits.ofNewGroups)).append(bytesIn<uint64_t>(limits.byGroup));
  replaceSealed(disk_, folder_, kReservedFile, kReservedMagic, payload);
  saved_ = limits;
}

}  // namespace tidings
