// Tells what a file is by its contents, and hands what it holds to the sink.
#pragma once

#include <map>

#include "transfer/import_sink.h"
#include "transfer/zip.h"

namespace tidings {

// Larger files are streamed, so that reading ahead takes little memory.
constexpr uint64_t kSmallFile = uint64_t{64} << 10;

class FileReader {
 public:
  FileReader(ImportSink& sink, ImportReport& report, const ImportRequest& request, const Limits& limits,
             Scratch scratch, Stopwatch& watch);

  // Both count the file as read or skipped. `from.shown` is its path.
  void takeSmall(const SourceFile& from, std::string bytes);
  void takeLarge(const SourceFile& from);

 private:
  // Why a file is skipped; empty if it was read.
  struct Refusal {
    std::string cause;
    bool mayHoldNews = false;
  };
  using Links = std::multimap<std::string, std::string>;

  void count(const SourceFile& from, Refusal refusal);
  Refusal takeBytes(std::string bytes, const SourceFile& from, int depth);
  Refusal takeStream(Source& source, const SourceFile& from, int depth);
  Refusal takeText(Unwrapped& input, const SourceFile& from);
  Refusal takeArticle(std::string bytes, const SourceFile& from);
  Refusal takeArchive(Unwrapped& input, const SourceFile& archive, int depth);
  Refusal takeMember(Source& source, const SourceFile& from, int depth);
  std::string readArchive(Unwrapped& input, const std::string& path, Expansion& expansion, const MemberVisitor& visit);
  Links linksIn(const std::string& path);

  ImportSink& sink_;
  ImportReport& report_;
  const ImportRequest& request_;
  Limits limits_;
  Scratch scratch_;
  Stopwatch& watch_;
  std::optional<Expansion> expansion_;  // of the file on disk that is being read
  Buffer memberStart_{kSmallFile + 1};
};

}  // namespace tidings
