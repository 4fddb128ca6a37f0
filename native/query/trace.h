// What became of a Message-ID. The record says which feeds got the article and under which revision of
// sys; the reasons are worked out again from that revision's text, so they cost nothing at filing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/explain.h"
#include "site/event_log.h"
#include "store/store.h"

namespace tidings {

struct SiteTrace {
  std::string site;
  std::string_view delivery;  // queued, sent, dropped or not-queued
  size_t line = 0;            // of the entry in sys; 0 if the reasons can no longer be given
  Decision decision;
  bool emptied = false;  // it was dropped with the whole queue, and not because its bytes went
};

struct Acceptance {
  uint64_t sequence = 0;
  State state = State::live;
  int64_t arrivalMs = 0;
  uint32_t size = 0;
  std::vector<std::string> links;
  std::vector<std::string> goneLinks;  // those of them that have expired
  std::vector<SiteTrace> sites;

  // Known only while the article's bytes are stored.
  std::optional<ArticleHead> head;
  std::string source;
  std::string peer;
  std::string path;      // as it arrived
  std::string note;      // from filters and cancels
  bool cancels = false;  // it asked to cancel or supersede another
};

struct Trace {
  std::optional<Acceptance> acceptance;
  std::vector<Event> refusals;  // the latest, oldest first
  std::vector<Event> remarks;   // likewise
};

// One for each site of `sys`, in its order. Of two entries with one name, one that takes the article counts.
std::vector<SiteTrace> decisions(const Sys& sys, std::span<const std::string_view> groups, const Routing& routing);

// The revision of sys that routed the article, if its bytes are still stored.
std::optional<uint32_t> routingRevision(Store& store, std::string_view id);

// `sysText` is the text of that revision.
Trace trace(Store& store, Events& events, std::string_view id, std::string_view sysText);

}  // namespace tidings
