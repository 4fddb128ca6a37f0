// Reading the site: articles, groups and totals. Only what is durable is ever returned.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace tidings {

// An article's sequence number; 0 for one that there once was, and nothing for one that never was here.
std::optional<uint64_t> findArticle(Store& store, std::string_view id);
std::optional<uint64_t> findArticle(Store& store, std::string_view group, uint64_t number);

struct Fetched {
  enum class Status : uint8_t { found, unknown, gone };
  Status status = Status::unknown;
  std::string bytes;
};

Fetched fetchArticle(Store& store, std::string_view id);
Fetched fetchArticle(Store& store, std::string_view group, uint64_t number);

struct GroupStatus {
  std::string flag;
  uint64_t low = 0;
  uint64_t high = 0;
  uint64_t count = 0;
};

inline GroupStatus statusOf(const Group& group) {
  return {group.flag, group.low(), group.high, group.articles.count()};
}

// Nothing unless the group is active.
std::optional<GroupStatus> describeGroup(Store& store, std::string_view name);

struct SiteStatus {
  Amount live;
  Amount held;
  Room room;
  uint64_t remembered = 0;
  uint64_t groups = 0;
  std::string highestGroup;  // the active one with the highest mark
  uint64_t highestNumber = 0;
  uint64_t lastRun = 0;
  uint64_t nextSequence = 0;
  uint32_t sysRevision = 0;
  uint32_t activeRevision = 0;
  std::vector<std::string> problems;
};

SiteStatus describeSite(Store& store);

// Of segments that a start found missing or cut, until a repair.
std::vector<std::string> lossesOfLog(Store& store);

}  // namespace tidings
