// A newsreader's place, and the commands that move it or read there (RFC 3977 sections 6 and 8; RFC 2980).
#pragma once

#include <array>

#include "store/store.h"
#include "wire/wire.h"

namespace tidings {

constexpr std::array<std::string_view, 13> kReaderCommands = {
    "GROUP", "LISTGROUP", "ARTICLE", "HEAD", "BODY", "STAT", "NEXT", "LAST", "OVER", "XOVER", "HDR", "XHDR", "XPAT"};

struct ReaderPlace {
  std::string group;    // empty until one is chosen
  uint64_t number = 0;  // 0 if there is no current article
};

// Answers the commands that have come already. Returns at any other command, which is left unread, or after a slice.
void serveReader(Store& store, Wire& wire, ReaderPlace& place);

}  // namespace tidings
