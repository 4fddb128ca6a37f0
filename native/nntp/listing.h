// The lists that a newsreader asks for (RFC 3977), as stuffed lines. Overviews are made from the articles when they
// are asked for, so a site without readers pays nothing.
#pragma once

#include "nntp/reader_reply.h"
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
ListPage listActive(Store& store, std::string_view wildmat, GroupForm form, int64_t since, uint64_t from);
void sendActive(ReaderReply& reply, Store& store, std::string_view wildmat, GroupForm form, int64_t since);

void sendDescriptions(ReaderReply& reply, std::string_view newsgroups, std::string_view wildmat);

// What a line of a list says of an article after its number: its overview for ":overview", or else that header or
// metadata item. With a pattern, only lines where that fits are given.
struct Column {
  std::string field;
  std::string wildmat;
};

struct NumberRange {
  uint64_t from;
  uint64_t to;  // included
};

void sendNumbers(ReaderReply& reply, Store& store, std::string_view group, NumberRange range);
void sendColumn(ReaderReply& reply, Store& store, std::string_view group, NumberRange range, const Column& column);

// The Message-IDs that arrived from `since` on.
void sendNewIds(ReaderReply& reply, Store& store, std::string_view wildmat, int64_t since);

// Empty if the pattern does not fit.
std::string lineOf(uint64_t number, std::string_view article, const Column& column);

}  // namespace tidings
