#include "nntp/listing.h"

#include "article/headers.h"
#include "policy/glob.h"
#include "policy/text.h"
#include "query/browse.h"
#include "store/cursor.h"
#include "wire/framing.h"

namespace tidings {
namespace {

constexpr uint32_t kGroupsAtOnce = 1000;

// Copied out of the store, since a reader's patterns may be too slow to match under its lock.
struct ListedGroup {
  uint32_t id;
  std::string name;
  GroupStatus status;
  int64_t created;
};

// Calls `visit` for the groups of one page that fit, active or not. Returns where to go on, or 0 at the end.
uint64_t visitGroups(Store& store, const Grant& grant, const Wildmat& wanted, uint64_t from, const auto& visit) {
  std::vector<ListedGroup> page;
  const uint64_t next = store.read([&](const ReadView& view) {
    const Groups& groups = view.groups();
    const uint64_t end = std::min<uint64_t>(from + kGroupsAtOnce, groups.size());
    for (auto id = static_cast<uint32_t>(std::min(from, end)); id < end; ++id)
      page.push_back({id, std::string(groups.name(id)), statusOf(groups[id]), groups[id].created});
    return end < groups.size() ? end : 0;
  });
  for (const ListedGroup& group : page) {
    if (wanted.matches(group.name) && grant.allows(group.name)) visit(group);
  }
  return next;
}

std::string activeLine(const ListedGroup& group, GroupForm form, const Grant& grant) {
  std::string line = group.name + " ";
  if (form == GroupForm::times) return line + std::to_string(group.created) + " unknown";
  const auto [low, high, count] = marksOnWire(group.status);
  line += std::to_string(high) + " " + std::to_string(low) + " ";
  if (form == GroupForm::counts) line += std::to_string(count) + " ";
  return line.append(flagShown(group.status.flag, grant));
}

}  // namespace

WireMarks marksOnWire(const GroupStatus& group) {
  const uint64_t low = std::min(group.low, kHighestOnWire);
  const uint64_t high = group.low > kHighestOnWire ? low - 1 : std::min(group.high, kHighestOnWire);
  return {low, high, std::min(group.count, high + 1 - low)};
}

ListPage listActive(Store& store, const Grant& grant, std::string_view wildmat, GroupForm form, int64_t since,
                    uint64_t from) {
  ListPage page;
  page.next = visitGroups(store, grant, Wildmat(wildmat), from, [&](const ListedGroup& group) {
    if (!group.status.flag.empty() && group.created >= since) appendStuffed(page.lines, activeLine(group, form, grant));
  });
  return page;
}

void sendActive(ReaderReply& reply, Store& store, const Grant& grant, std::string_view wildmat, GroupForm form,
                int64_t since) {
  ListPage page;
  do {
    page = listActive(store, grant, wildmat, form, since, page.next);
    reply.addLines(page.lines);
  } while (page.next != 0);
}

void sendDescriptions(ReaderReply& reply, const Grant& grant, std::string_view newsgroups, std::string_view wildmat) {
  const Wildmat wanted(wildmat);
  Lines lines(newsgroups);
  for (std::string_view line; lines.next(line); reply.checkWanted()) {
    std::string_view rest = line;
    const std::string_view name = takeWord(rest);
    if (isCommentOrBlank(line) || !wanted.matches(name) || rest.empty() || !grant.allows(name)) continue;
    reply.addText(line);
    reply.endText();
  }
}

void sendNumbers(ReaderReply& reply, Store& store, const Grant& grant, std::string_view group, NumberRange range) {
  const auto id = store.readAhead([group](const ReadView& view) { return view.groups().findActive(group); });
  if (!id) return;
  auto cursor = Cursor::ofGroup(store, *id, range.from, std::min(range.to, kHighestOnWire) + 1);
  if (grant.judgesEachArticleIn(group)) {
    const auto any = [](const ReadView& /*view*/, const Found& /*found*/) { return true; };
    for (auto records = cursor.nextArticles(any); !records.empty(); records = cursor.nextArticles(any)) {
      reply.checkWanted();
      for (const ArticleRecord& record : records) {
        if (grant.shows(record.article)) reply.addLines(std::to_string(numberIn(record.links, *id)) + "\r\n");
      }
    }
  }
  while (!cursor.done()) {
    std::string lines;
    cursor.step([&](const ReadView& /*view*/, const Found& /*found*/) {
      lines.append(std::to_string(cursor.position())).append("\r\n");
      return true;
    });
    reply.addLines(lines);
  }
}

void sendNewIds(ReaderReply& reply, Store& store, const Grant& grant, std::string_view wildmat, int64_t since) {
  const Wildmat wanted(wildmat);
  Cursor cursor = Cursor::ofHistory(store);
  std::vector<bool> fits;  // by group
  uint64_t next = 0;
  do {
    reply.checkWanted();
    next = visitGroups(store, grant, wanted, next, [&fits](const ListedGroup& group) {
      fits.resize(group.id);
      fits.push_back(true);
    });
  } while (next != 0);
  const auto isNew = [&](const ReadView& /*view*/, const Found& found) {
    reply.checkWanted();
    return found->arrival >= since &&
           found.inAny([&fits](uint32_t group) { return group < fits.size() && fits[group]; });
  };
  for (auto records = cursor.nextArticles(isNew); !records.empty(); records = cursor.nextArticles(isNew)) {
    for (const ArticleRecord& record : records) {
      if (grant.shows(record.article)) reply.addLines(std::string(findMessageId(record.article)) + "\r\n");
    }
  }
}

}  // namespace tidings
