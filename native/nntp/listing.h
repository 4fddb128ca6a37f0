// The lists that a newsreader asks for (RFC 3977), as stuffed lines. Overviews are made from the articles when they
// are asked for, so a site without readers pays nothing.
#pragma once

#include "store/store.h"

namespace tidings {

constexpr uint64_t kHighestOnWire = INT32_MAX;

// A long list comes in pages. `next` is where to go on, or 0 at the end.
struct ListPage {
  std::string lines;
  uint64_t next = 0;
};

enum class GroupForm : uint8_t { active, counts, times };

// The groups that were created from `since` on, in seconds.
ListPage listActive(Store& store, std::string_view wildmat, GroupForm form, int64_t since, uint64_t from);

std::string listDescriptions(std::string_view newsgroups, std::string_view wildmat);

// What a line of a list says of an article after its number: nothing for an empty `field`, its overview for
// ":overview", or else that header or metadata item. With a pattern, only lines where that fits are given.
struct Column {
  std::string field;
  std::string wildmat;
};

ListPage listRange(Store& store, std::string_view group, uint64_t from, uint64_t to, const Column& column);

// The Message-IDs that arrived from `since` on.
ListPage listNew(Store& store, std::string_view wildmat, int64_t since, uint64_t from);

// Empty if the pattern does not fit.
std::string lineOf(uint64_t number, std::string_view article, const Column& column);

}  // namespace tidings
