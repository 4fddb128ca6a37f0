#include "nntp/listing.h"

#include "article/headers.h"
#include "policy/glob.h"
#include "policy/text.h"
#include "store/cursor.h"
#include "wire/framing.h"

namespace tidings {
namespace {

constexpr uint32_t kGroupsAtOnce = 1000;

// Unfolded, with a space for each byte that a line of a list cannot hold.
void appendValue(std::string& line, std::string_view value) {
  for (size_t i = 0; i < value.size(); ++i) {
    const char c = value[i];
    if (c == '\n' || value.substr(i).starts_with("\r\n")) continue;
    line.push_back(c == '\t' || c == '\r' || c == '\0' ? ' ' : c);
  }
}

size_t linesIn(std::string_view text) {
  return static_cast<size_t>(std::ranges::count(text, '\n')) + (text.empty() || text.ends_with('\n') ? 0 : 1);
}

void appendField(std::string& line, std::string_view article, std::string_view field) {
  if (equalsIgnoringCase(field, ":bytes")) {
    line += std::to_string(article.size() + linesIn(article) + (article.ends_with('\n') ? 0 : 1));
  } else if (equalsIgnoringCase(field, ":lines")) {
    line += std::to_string(linesIn(splitArticle(article).second));
  } else {
    appendValue(line, findHeader(article, field));
  }
}

std::string lineWith(uint64_t number, std::string_view article, std::string_view field, const Wildmat* filter) {
  std::string line = std::to_string(number);
  if (field == ":overview") {
    for (const char* name : {"Subject", "From", "Date", "Message-ID", "References", ":bytes", ":lines"})
      appendField(line += '\t', article, name);
    appendField(line += "\tXref: ", article, "Xref");
  } else {
    const size_t start = line.size() + 1;
    appendField(line += ' ', article, field);
    if (filter != nullptr && !filter->matches(std::string_view(line).substr(start))) return {};
  }
  return line + "\r\n";
}

// Copied out of the store, since a reader's patterns may be too slow to match under its lock.
struct ListedGroup {
  uint32_t id;
  std::string name;
  GroupStatus status;
  int64_t created;
};

// Calls `visit` for the groups of one page that fit, active or not. Returns where to go on, or 0 at the end.
uint64_t visitGroups(Store& store, const Wildmat& wanted, uint64_t from, const auto& visit) {
  std::vector<ListedGroup> page;
  const uint64_t next = store.read([&](const ReadView& view) {
    const Groups& groups = view.groups();
    const uint64_t end = std::min<uint64_t>(from + kGroupsAtOnce, groups.size());
    for (auto id = static_cast<uint32_t>(std::min(from, end)); id < end; ++id)
      page.push_back({id, std::string(groups.name(id)), statusOf(groups[id]), groups[id].created});
    return end < groups.size() ? end : 0;
  });
  for (const ListedGroup& group : page) {
    if (wanted.matches(group.name)) visit(group);
  }
  return next;
}

std::string activeLine(const ListedGroup& group, GroupForm form) {
  std::string line = group.name + " ";
  if (form == GroupForm::times) return line + std::to_string(group.created) + " unknown";
  const auto [low, high, count] = marksOnWire(group.status);
  line += std::to_string(high) + " " + std::to_string(low) + " ";
  if (form == GroupForm::counts) line += std::to_string(count) + " ";
  return line + group.status.flag;
}

std::optional<uint32_t> activeGroup(Store& store, std::string_view name) {
  return store.readAhead([name](const ReadView& view) { return view.groups().findActive(name); });
}

Cursor cursorOver(Store& store, uint32_t group, NumberRange range) {
  return Cursor::ofGroup(store, group, range.from, std::min(range.to, kHighestOnWire) + 1);
}

void forEachArticle(Cursor cursor, const auto& choose, const auto& visit) {
  for (auto records = cursor.nextArticles(choose); !records.empty(); records = cursor.nextArticles(choose))
    std::ranges::for_each(records, std::cref(visit));
}

}  // namespace

WireMarks marksOnWire(const GroupStatus& group) {
  const uint64_t low = std::min(group.low, kHighestOnWire);
  const uint64_t high = group.low > kHighestOnWire ? low - 1 : std::min(group.high, kHighestOnWire);
  return {low, high, std::min(group.count, high + 1 - low)};
}

ListPage listActive(Store& store, std::string_view wildmat, GroupForm form, int64_t since, uint64_t from) {
  ListPage page;
  page.next = visitGroups(store, Wildmat(wildmat), from, [&](const ListedGroup& group) {
    if (!group.status.flag.empty() && group.created >= since) appendStuffed(page.lines, activeLine(group, form));
  });
  return page;
}

void sendActive(ReaderReply& reply, Store& store, std::string_view wildmat, GroupForm form, int64_t since) {
  ListPage page;
  do {
    page = listActive(store, wildmat, form, since, page.next);
    reply.addLines(page.lines);
  } while (page.next != 0);
}

void sendDescriptions(ReaderReply& reply, std::string_view newsgroups, std::string_view wildmat) {
  const Wildmat wanted(wildmat);
  Lines lines(newsgroups);
  for (std::string_view line; lines.next(line); reply.checkWanted()) {
    std::string_view rest = line;
    if (isCommentOrBlank(line) || !wanted.matches(takeWord(rest)) || rest.empty()) continue;
    reply.addText(line);
    reply.endText();
  }
}

std::string lineOf(uint64_t number, std::string_view article, const Column& column) {
  const Wildmat filter(column.wildmat);
  return lineWith(number, article, column.field, column.wildmat.empty() ? nullptr : &filter);
}

void sendNumbers(ReaderReply& reply, Store& store, std::string_view group, NumberRange range) {
  const auto id = activeGroup(store, group);
  if (!id) return;
  for (Cursor cursor = cursorOver(store, *id, range); !cursor.done();) {
    std::string lines;
    cursor.step([&](const ReadView& /*view*/, const Found& /*found*/) {
      lines.append(std::to_string(cursor.position())).append("\r\n");
      return true;
    });
    reply.addLines(lines);
  }
}

void sendColumn(ReaderReply& reply, Store& store, std::string_view group, NumberRange range, const Column& column) {
  const auto id = activeGroup(store, group);
  if (!id) return;
  const Wildmat wildmat(column.wildmat);
  const Wildmat* filter = column.wildmat.empty() ? nullptr : &wildmat;
  const auto all = [](const ReadView& /*view*/, const Found& /*found*/) { return true; };
  forEachArticle(cursorOver(store, *id, range), all, [&](const ArticleRecord& record) {
    reply.addLines(lineWith(numberIn(record.links, *id), record.article, column.field, filter));
  });
}

void sendNewIds(ReaderReply& reply, Store& store, std::string_view wildmat, int64_t since) {
  const Wildmat wanted(wildmat);
  Cursor cursor = Cursor::ofHistory(store);
  std::vector<bool> fits;  // by group
  uint64_t next = 0;
  do {
    reply.checkWanted();
    next = visitGroups(store, wanted, next, [&fits](const ListedGroup& group) {
      fits.resize(group.id);
      fits.push_back(true);
    });
  } while (next != 0);
  const auto isNew = [&](const ReadView& /*view*/, const Found& found) {
    reply.checkWanted();
    return found->arrival >= since &&
           found.inAny([&fits](uint32_t group) { return group < fits.size() && fits[group]; });
  };
  forEachArticle(std::move(cursor), isNew, [&reply](const ArticleRecord& record) {
    reply.addLines(std::string(findMessageId(record.article)) + "\r\n");
  });
}

}  // namespace tidings
