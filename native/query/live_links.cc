#include "query/live_links.h"

#include "store/cursor.h"

namespace tidings {
namespace {

void forEachLiveLink(Store& store, uint64_t from, uint64_t to, const auto& visit) {
  Cursor::ofHistory(store, from, to).forEach([&visit](const ReadView& /*view*/, const Found& found) {
    if (found->state != State::live) return true;
    for (const Link& link : found.links()) {
      if (!link.gone()) visit(found.sequence(), link.group());
    }
    return true;
  });
  store.awaitDurable();
}

}  // namespace

std::map<uint64_t, uint64_t> countLiveLinks(Store& store, uint64_t to, uint64_t blockSize) {
  std::map<uint64_t, uint64_t> counts;
  forEachLiveLink(store, 0, to, [&](uint64_t sequence, uint32_t /*group*/) {
    ++counts.try_emplace(counts.end(), sequence / blockSize)->second;
  });
  return counts;
}

std::map<uint64_t, std::vector<uint32_t>> listLiveLinks(Store& store, uint64_t from, uint64_t to) {
  std::map<uint64_t, std::vector<uint32_t>> groups;
  forEachLiveLink(store, from, to, [&groups](uint64_t sequence, uint32_t group) { groups[sequence].push_back(group); });
  return groups;
}

}  // namespace tidings
