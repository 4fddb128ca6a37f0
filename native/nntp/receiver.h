// Takes articles from a neighbour: IHAVE (RFC 3977), CHECK and TAKETHIS (RFC 4644). Replies keep the order of the
// commands, and one that acknowledges an article is held back until the log is durable, while reading goes on.
#pragma once

#include "intake/intake.h"
#include "nntp/work_slice.h"
#include "wire/wire.h"

namespace tidings {

// Returns with every reply sent: at any other command, which is left unread, or when the neighbour pauses.
// `connection` tells this one from all others.
WorkSlice receive(Store& store, Intake& intake, Wire& wire, const Origin& origin, uint32_t connection);

// Fills in a candidate from a block that came as `id`.
void readOffered(const Store& store, Candidate& candidate, std::string_view id, const Inbox::Block& block);

}  // namespace tidings
