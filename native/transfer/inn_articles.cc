#include "transfer/inn_articles.h"

#include "store/cursor.h"

namespace tidings {
namespace {

// With more than this many gone, and more than half, it is likelier that the source is the wrong one.
constexpr size_t kMostBelievedGone = 1000;

bool hasInnNumbers(const Found& found) {
  return found && (found->flags & (ArticleHead::kFromInn | ArticleHead::kRenumbered)) == ArticleHead::kFromInn;
}

// In a tradspool, a misspelt group such as "misc.test." has the folder of the real one.
bool shareFolder(std::string_view a, std::string_view b) {
  const auto takePart = [](std::string_view& name) {
    name.remove_prefix(std::min(name.find_first_not_of("./"), name.size()));
    const std::string_view part = name.substr(0, name.find_first_of("./"));
    name.remove_prefix(part.size());
    return part;
  };
  while (!a.empty() || !b.empty()) {
    if (takePart(a) != takePart(b)) return false;
  }
  return true;
}

class InnArticleMover {
 public:
  InnArticleMover(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                  const InnArticlesRequest& request, InnHistoryText* history, ImportProgress& progress,
                  Stopwatch& watch)
      : store_(store),
        clock_(settings.clock),
        request_(request),
        history_(history),
        progress_(progress),
        sink_(store, settings, policy, intake, request.import, progress, report_.import, watch) {
    sink_.onRead = std::bind_front(&InnArticleMover::placeAsOnInn, this);
    readGroups();
  }

  InnArticlesReport run(InnSource& source, EventLog& remarks) {
    try {
      if (!request_.dryRun) raiseHighMarks();
      for (Known& group : groups_) moveGroup(source, group);
      removeMissing(remarks);
    } catch (const std::runtime_error& error) {
      report_.stopped = error.what();
    }
    store_.awaitDurable();
    for (const Known& group : groups_) {
      if (group.mark > 0) report_.marks += group.name + " " + std::to_string(group.mark) + "\n";
    }
    return std::move(report_);
  }

 private:
  struct Known : InnGroup {
    std::optional<uint32_t> id;  // here
    uint64_t mark = 0;

    [[nodiscard]] uint64_t span() const { return high < low ? 0 : high - low + 1; }
  };

  void readGroups() {
    std::string_view text = request_.active;
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    uint64_t total = 0;
    while (!text.empty()) {
      std::string_view line = takeUntil(text, '\n');
      const std::string_view name = takeWord(line);
      const auto high = parseNumber(takeWord(line));
      const auto low = parseNumber(takeWord(line));
      if (!high || !low || name.starts_with('#') || names_.add(name) < groups_.size()) continue;
      const auto id = store_.readAhead([name](const ReadView& view) { return view.groups().findActive(name); });
      total += groups_.emplace_back(Known{{std::string(name), std::min(*high, kHighestNumber), *low}, id}).span();
    }
    for (std::string_view marks = request_.marks; !marks.empty();) {
      std::string_view line = takeUntil(marks, '\n');
      if (const auto at = names_.find(takeWord(line))) groups_[*at].mark = parseNumber(trim(line)).value_or(0);
    }
    progress_.filesRead = 0;
    progress_.files = report_.expected = total;
  }

  // INN may have given out numbers since its active was taken over, to articles that it no longer has.
  void raiseHighMarks() {
    store_.writeAhead([this](Transaction& transaction) {
      Definitions raised{transaction.activeRevision(), {}};
      for (const Known& group : groups_) {
        const Group* here = group.id ? &transaction.groups()[*group.id] : nullptr;
        if (here != nullptr && here->active() && here->high < group.high)
          raised.changes.push_back({*group.id, group.name, here->flag, group.high});
      }
      if (!raised.changes.empty()) transaction.defineGroups(raised);
    });
  }

  void moveGroup(InnSource& source, Known& group) {
    sink_.flush();  // which throws once it has been stopped
    const uint64_t before = progress_.filesRead;
    InnSource::Listing listing = source.list(group);
    std::vector<uint64_t>& numbers = listing.numbers;
    std::erase_if(numbers, [](uint64_t number) { return number == 0 || number >= kHighestNumber; });
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    report_.listed += numbers.size();
    if (!group.id && !request_.dryRun && !numbers.empty()) listing.failure = "it is not in this site's active";
    if (!listing.failure.empty()) {
      report_.import.skipFile(group.name, "a whole group was passed over, since " + listing.failure);
    } else {
      uint64_t mark = listing.complete && !numbers.empty() ? numbers.back() : 0;
      if (group.id && listing.complete) noteMissing(group, *group.id, numbers);
      if (group.id) keepOnlyLacking(group, *group.id, numbers);
      report_.wanted += numbers.size();
      if (!request_.dryRun && !numbers.empty()) mark = std::min(mark, fetch(source, group, numbers) - 1);
      group.mark = std::max(group.mark, mark);
    }
    progress_.filesRead = before + group.span();
  }

  // Under its mark, a number that has gone from here was fetched once, and has expired or been removed since.
  void keepOnlyLacking(const Known& group, uint32_t id, std::vector<uint64_t>& numbers) {
    size_t kept = 0;
    for (size_t done = 0; done < numbers.size();) {
      store_.readAhead([&](const ReadView& view) {
        const Group& here = view.groups()[id];
        for (const size_t end = std::min(numbers.size(), done + Cursor::kStepEntries); done < end; ++done) {
          const uint64_t number = numbers[done];
          const std::optional<uint64_t> sequence = here.articles.find(number);
          const bool had =
              sequence ? hasInnNumbers(view.at(*sequence)) : number <= std::min(group.mark, here.highestGone);
          if (had) continue;
          numbers[kept++] = number;
          report_.clashing += sequence || number <= here.highestGone ? 1 : 0;
        }
      });
    }
    numbers.resize(kept);
  }

  // What lies under INN's low mark has expired there, and is left to this site's own expire.
  void noteMissing(const Known& group, uint32_t id, const std::vector<uint64_t>& listed) {
    for (uint64_t from = group.low, seen = 1; seen > 0;) {
      seen = store_.readAhead([&](const ReadView& view) {
        const GroupIndex& index = view.groups()[id].articles;
        const std::vector<uint64_t> numbers = index.from(from, Cursor::kStepEntries);
        for (const uint64_t number : numbers) {
          from = number + 1;
          const Found found = view.at(index.find(number).value_or(0));
          if (!hasInnNumbers(found)) continue;
          ++compared_;
          if (!std::ranges::binary_search(listed, number)) missing_.push_back(found.sequence());
        }
        return numbers.size();
      });
    }
  }

  // Returns the first number that is worth trying again.
  uint64_t fetch(InnSource& source, const Known& group, std::span<const uint64_t> numbers) {
    uint64_t firstFailed = UINT64_MAX;
    const uint64_t before = progress_.filesRead;
    const auto shown = [&group](uint64_t number) { return group.name + ":" + std::to_string(number); };
    const auto begin = [&](uint64_t number) {
      inHand_.number = number;
      sink_.from = {shown(number), {}, clock_()};
      progress_.filesRead = before + std::min(number - std::min(number, group.low), group.span());
    };
    const auto miss = [&](uint64_t number, std::string cause) {
      if (cause.empty()) {
        ++report_.gone;
        return;
      }
      firstFailed = std::min(firstFailed, number);
      report_.import.skipFile(shown(number), std::move(cause));
    };
    inHand_.group = group.name;
    source.fetch(group, numbers, {sink_, begin, miss});
    return firstFailed;
  }

  // Its Xref may name groups that INN has removed since, or has expired it from.
  void placeAsOnInn(Candidate& candidate) {
    const auto isInHand = [this](const NamedLink& link) {
      return link.number == inHand_.number && link.group == inHand_.group;
    };
    std::erase_if(candidate.oldLinks, [&](const NamedLink& link) {
      const auto at = names_.find(link.group);
      return !isInHand(link) && (!at || !groups_[*at].id || link.number < groups_[*at].low);
    });
    const auto namesFile = [this](const NamedLink& link) {
      return link.number == inHand_.number && shareFolder(link.group, inHand_.group);
    };
    if (std::ranges::none_of(candidate.oldLinks, namesFile)) candidate.oldLinks = {inHand_};
    if (std::ranges::none_of(candidate.oldLinks, isInHand))
      candidate.reject(Verdict::duplicate,
                       "it is in the folder of " + inHand_.group + ", but belongs to another group");
    if (const auto arrival = history_ == nullptr ? std::nullopt : history_->arrivalOf(candidate.id()))
      candidate.oldArrivalMs = *arrival * 1000;
  }

  // This comes last, since no number under one that has gone can be given to an article.
  void removeMissing(EventLog& remarks) {
    const bool believed = missing_.size() <= std::max(kMostBelievedGone, compared_ / 2);
    std::ranges::sort(missing_);
    for (auto at = missing_.begin(); at != missing_.end();) {
      const auto end = std::upper_bound(at, missing_.end(), *at);
      store_.writeAhead([&](Transaction& transaction) {
        const Found found = transaction.at(*at);
        if (!found || std::ranges::count(found.links(), false, &Link::gone) != end - at) return;
        ++(believed ? report_.removed : report_.spared);
        if (!believed || request_.dryRun) return;
        remarks.note(transaction, Verdict::unwanted, found->id, "-", "INN no longer had it at a later migration");
        remarks.flush(transaction, request_.import.origin.run, "");
        transaction.mark(std::array{Mark{*at, State::cancelled}});
      });
      at = end;
    }
  }

  Store& store_;
  const Clock& clock_;
  const InnArticlesRequest& request_;
  InnHistoryText* history_;
  ImportProgress& progress_;
  InnArticlesReport report_;
  ImportSink sink_;
  NameMap names_;
  std::vector<Known> groups_;  // by number in names_
  NamedLink inHand_;
  std::vector<uint64_t> missing_;  // an article's sequence number, once for each group in which INN lacks it
  size_t compared_ = 0;
};

}  // namespace

InnArticlesReport moveInnArticles(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                                  EventLog& remarks, const InnArticlesRequest& request, InnSource& source,
                                  InnHistoryText* history, ImportProgress& progress, Stopwatch& watch) {
  return InnArticleMover(store, settings, policy, intake, request, history, progress, watch).run(source, remarks);
}

}  // namespace tidings
