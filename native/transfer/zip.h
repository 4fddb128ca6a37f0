// zip archives, through the system's libarchive. A member's name is only ever text.
#pragma once

#include "batch/expansion.h"
#include "system/foreign_files.h"
#include "system/stopwatch.h"
#include "transfer/containers.h"

namespace tidings {

bool isZip(std::string_view start);

struct ZipContext {
  const Scratch& scratch;
  Expansion& expansion;
  Stopwatch& watch;
};

// Both visit each member but the folders, and return why they stopped early, or nothing. A member is expanded and
// verified when it is first read; if that fails, it has no bytes, and its ending says why. They throw TryLater if the
// system has no libarchive.

// By the archive's directory, or from its start if it has lost that.
std::string readZip(ForeignFile& file, const ZipContext& context, const MemberVisitor& visit);
// For an archive within something else.
std::string readZip(Window& window, const ZipContext& context, const MemberVisitor& visit);

}  // namespace tidings
