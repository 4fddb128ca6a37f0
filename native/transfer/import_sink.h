// Takes an import's articles from wherever they were found, mends them, files them and keeps the counts.
#pragma once

#include "batch/unbatcher.h"
#include "expire/terms.h"
#include "intake/article_batcher.h"
#include "transfer/containers.h"
#include "transfer/import.h"

namespace tidings {

// The file that articles are coming from.
struct SourceFile {
  std::string shown;               // for the report
  std::vector<std::string> names;  // that may say where an article was filed
  int64_t modifiedMs = 0;          // 0 for a file of many articles
};

class ImportSink final : public BatchSink {
 public:
  ImportSink(Store& store, const Settings& settings, const Policy& policy, Intake& intake, const ImportRequest& request,
             ImportProgress& progress, ImportReport& report, Stopwatch& watch);

  // Returns false if it is no article.
  bool take(std::string text);
  void remember(Window& history);

  void article(std::string_view bytes, bool salvaged) override;
  void oversize(std::string_view id, uint64_t size) override;
  void damage(Damage damage) override;
  void flush() override;

  SourceFile from;
  // May correct where and when the old site had an article.
  std::function<void(Candidate&)> onRead;

 private:
  Candidate& next();
  void read(Candidate& candidate, std::string_view bytes, bool salvaged);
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
  size_t ownBytes_ = 0;
  std::shared_ptr<const Explist> explist_;
  ExplistIndex index_;
  NameMap groups_;
  std::vector<GroupTerms> terms_;  // by number in groups_
};

}  // namespace tidings
