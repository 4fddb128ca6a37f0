// Puts any number of articles in the order of their dates. It sorts a few megabytes at a time into a scratch file, and
// then merges those runs. Articles of one date keep the order in which they came.
#pragma once

#include <functional>
#include <vector>

#include "system/spill.h"

namespace tidings {

class DateSorter {
 public:
  explicit DateSorter(Scratch scratch, size_t runBytes = size_t{16} << 20)
      : scratch_(std::move(scratch)), runBytes_(runBytes) {}

  // The record is the parts, one after another.
  void add(int64_t date, std::initializer_list<std::string_view> parts);
  // Visits every record, once.
  void drain(const std::function<void(std::string_view record)>& visit);

 private:
  // Comes before each record in the file.
  struct Head {
    int64_t date;
    uint64_t size;
  };
  struct Entry {
    Head head;
    uint64_t offset;  // of the record
    uint64_t runEnd;  // only in the file

    [[nodiscard]] std::pair<int64_t, uint64_t> order() const { return {head.date, offset}; }
  };

  void writeRun();

  Scratch scratch_;
  size_t runBytes_;
  std::string records_;
  std::vector<Entry> entries_;
  std::unique_ptr<File> file_;
  uint64_t inFile_ = 0;
  std::vector<Entry> runs_;  // the next record of each
};

}  // namespace tidings
