// The class InnMove: one run's work on the news of an INN site. Its calls come one at a time.
#pragma once

#include "addon/json.h"
#include "addon/running_site.h"
#include "transfer/inn_articles.h"
#include "transfer/inn_queues.h"

namespace tidings {

struct InnMove {
  InnMove(RunningSite& owner, InnArticlesRequest asked)
      : site(owner.shared_from_this()), request(std::move(asked)), queues(owner.store) {}

  Json moveArticles(InnSource& source);

  std::shared_ptr<RunningSite> site;
  InnArticlesRequest request;
  ImportProgress progress;
  InnQueues queues;
  std::unique_ptr<InnHistoryText> history;  // null until it has been read
  std::string marks;
};

// The fields of an import's report.
void writeImport(Json& json, const ImportReport& report, const Stopwatch& watch, std::string_view stopped);

}  // namespace tidings
