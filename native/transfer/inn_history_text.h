// INN's history file. A line has a hash in brackets, a tab, three times, and perhaps a tab and the article's token.
#pragma once

#include <unordered_map>

#include "store/store.h"
#include "transfer/growing_lines.h"
#include "transfer/import.h"

namespace tidings {

class InnHistoryText {
 public:
  using OnToken = std::function<void(std::string_view token, const InnEntry&)>;

  struct Counts {
    uint64_t entries = 0;
    uint64_t badLines = 0;
    std::vector<uint64_t> firstBadLines;
  };

  InnHistoryText(Store& store, const std::string& path) : store_(store), lines_(path) {}

  // Reads all that the file has now. Unless it is a dry run, that replaces what the store had from INN.
  // The progress is in bytes, in place of files.
  Counts read(bool dryRun, const OnToken& onToken, ImportProgress& progress);
  // In seconds. It also knows the lines that INN has added since.
  std::optional<int64_t> arrivalOf(std::string_view messageId);

 private:
  Store& store_;
  GrowingLines lines_;
  std::shared_ptr<const InnHistory> stored_;
  std::unordered_map<uint64_t, uint32_t> later_;
};

}  // namespace tidings
