// Takes an import's articles from wherever they were found, mends them, files them and keeps the counts.
#pragma once

#include "batch/unbatcher.h"
#include "expire/terms.h"
#include "intake/article_batcher.h"
#include "transfer/containers.h"
#include "transfer/date_sorter.h"
#include "transfer/import.h"
#include "transfer/splitter.h"

namespace tidings {

// The file that articles are coming from.
struct SourceFile {
  std::string shown;               // for the report
  std::vector<std::string> names;  // that may say where an article was filed
  int64_t modifiedMs = 0;          // 0 if it says nothing of the articles
};

class ImportSink final : public BatchSink, public SplitSink {
 public:
  ImportSink(Store& store, const Settings& settings, const Policy& policy, Intake& intake, const ImportRequest& request,
             ImportProgress& progress, ImportReport& report, Stopwatch& watch);

  // `many` if it may hold more than one article. Past the first files, only such a one has counts of its own.
  void beginFile(const SourceFile& file, bool many);
  // Files the articles that were held back to be sorted.
  void fileSorted();
  // Throws TryLater if the import has been stopped.
  void checkStop() const;

  // Returns false if it is no article.
  bool take(std::string text);
  void remember(Window& history);

  void article(std::string_view bytes, bool salvaged) override;
  void oversize(std::string_view id, uint64_t size) override;
  void damage(Damage damage) override;
  void flush() override;

  void found(FoundArticle article) override;
  void tooBig(const Remark& place) override;
  void damaged(const Remark& remark, bool cut) override;
  void unsure(const Remark& remark) override;

  SourceFile from;
  // May correct where and when the old site had an article.
  std::function<void(Candidate&)> onRead;

 private:
  // What the account needs to know of an article once it has its verdict. It waits in the sorter as plain bytes.
  struct Finding {
    uint64_t line = 0;
    int64_t fileTimeMs = 0;
    uint32_t row = 0;  // of ImportReport::byFile
    uint32_t fileNameSize = 0;
    uint32_t mends = 0;
    uint8_t salvaged = 0;
    uint8_t unquoted = 0;
    uint8_t cut = 0;
    uint8_t alone = 1;  // so its file's names and time are its own
  };
  struct Waiting {
    Finding finding;
    std::string file;
  };

  uint32_t row();
  Finding newFinding(uint64_t line);
  Candidate& next(const Finding& finding, std::string_view file);
  bool takeText(FoundArticle& article);
  // Moves from `own` if that is given, and holds `bytes`.
  void submit(std::string_view bytes, std::string* own, Finding finding, std::string_view fromLine);
  void read(Candidate& candidate, std::string_view bytes, Finding& finding, std::string_view fromLine) const;
  void placeAsBefore(Candidate& candidate, const Finding& finding) const;
  void refuseForSize(std::string_view id, uint64_t line);
  void count(const ReadView& /*view*/, const Candidate& candidate, const Filed& filed);
  bool isDoomed(const Candidate& candidate, const Filed& filed);
  void rememberAll(std::vector<Remembered>& ids);

  Store& store_;
  const Settings& settings_;
  const ImportRequest& request_;
  ImportProgress& progress_;
  ImportReport& report_;
  Origin origin_;
  ArticleBatcher batcher_;
  std::vector<Waiting> waiting_;  // in step with the batcher's candidates
  size_t handedOn_ = 0;
  size_t counted_ = 0;
  std::optional<uint32_t> row_ = 0;  // of the present file; made when it is first needed
  DateSorter sorter_;
  Candidate trial_;  // read only for its date
  size_t ownBytes_ = 0;
  std::shared_ptr<const Explist> explist_;
  ExplistIndex index_;
  NameMap groups_;
  std::vector<GroupTerms> terms_;  // by number in groups_
};

}  // namespace tidings
