// OVER, HDR and XPAT: a line for each article, with its overview or one header.
#pragma once

#include "nntp/listing.h"
#include "query/overview_cache.h"

namespace tidings {

// What a line says of an article after its number: its overview for ":overview", or else that header or metadata item.
// With a pattern, only lines where that fits are given.
struct Column {
  std::string field;
  std::string wildmat;
  std::string_view site{};  // NOLINT(readability-redundant-member-init): the name to show in Xref, if it is given
};

void sendColumn(ReaderReply& reply, Store& store, OverviewCache& cache, const Grant& grant, std::string_view group,
                NumberRange range, const Column& column);

// Empty if the pattern does not fit.
std::string lineOf(const Grant& grant, uint64_t number, std::string_view article, const Column& column);

}  // namespace tidings
