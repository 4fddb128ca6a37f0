// Fetches articles from a reader server whose group has been chosen, with ARTICLE commands pipelined.
#pragma once

#include "intake/intake.h"
#include "nntp/work_slice.h"
#include "wire/wire.h"

namespace tidings {

// `listing` has a line for each article: its number and its Message-ID, as HDR gives them, or a line of OVER.
// Known IDs are skipped. Unless the slice ended, all the rest that the server still has are durable.
WorkSlice fetchListed(Store& store, Intake& intake, Wire& wire, const Origin& origin, std::string_view listing);

}  // namespace tidings
