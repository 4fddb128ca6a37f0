// The lists of groups, numbers and IDs that a newsreader asks for (RFC 3977), as stuffed lines.
#pragma once

#include "nntp/reader_reply.h"
#include "policy/grant.h"
#include "query/lookup.h"

namespace tidings {

constexpr uint64_t kHighestOnWire = INT32_MAX;

struct WireMarks {
  uint64_t low;
  uint64_t high;
  uint64_t count;
};

// Articles with numbers above kHighestOnWire are left out.
WireMarks marksOnWire(const GroupStatus& group);

// `next` is where to go on, or 0 at the end.
struct ListPage {
  std::string lines;
  uint64_t next = 0;
};

enum class GroupForm : uint8_t { active, counts, times };

// The groups that were created from `since` on, in seconds.
ListPage listActive(Store& store, const Grant& grant, std::string_view wildmat, GroupForm form, int64_t since,
                    uint64_t from);
void sendActive(ReaderReply& reply, Store& store, const Grant& grant, std::string_view wildmat, GroupForm form,
                int64_t since);

void sendDescriptions(ReaderReply& reply, const Grant& grant, std::string_view newsgroups, std::string_view wildmat);

struct NumberRange {
  uint64_t from;
  uint64_t to;  // included
};

void sendNumbers(ReaderReply& reply, Store& store, const Grant& grant, std::string_view group, NumberRange range);

// The Message-IDs that arrived from `since` on.
void sendNewIds(ReaderReply& reply, Store& store, const Grant& grant, std::string_view wildmat, int64_t since);

}  // namespace tidings
