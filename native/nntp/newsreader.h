// A newsreader's place, and the commands that move it or read there (RFC 3977 sections 6 and 8; RFC 2980).
#pragma once

#include <array>

#include "policy/grant.h"
#include "query/overview_cache.h"
#include "store/store.h"
#include "wire/wire.h"

namespace tidings {

constexpr std::array<std::string_view, 13> kReaderCommands = {
    "GROUP", "LISTGROUP", "ARTICLE", "HEAD", "BODY", "STAT", "NEXT", "LAST", "OVER", "XOVER", "HDR", "XHDR", "XPAT"};

struct ReaderPlace {
  std::string group;    // empty until one is chosen
  uint64_t number = 0;  // 0 if there is no current article
};

// Answers commands as they come. It returns after a slice, at any other command, or at the first one after `recalled`
// has been set, which it clears. That command is left unread. What `grant` does not allow does not exist.
// `site` is the name to show in Xref.
void serveReader(Store& store, OverviewCache& cache, Wire& wire, ReaderPlace& place, std::atomic<bool>& recalled,
                 const Grant& grant = kEveryGroup, std::string_view site = {});

}  // namespace tidings
