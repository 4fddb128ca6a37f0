#include "transfer/export.h"

#include <ctime>

#include "article/headers.h"
#include "policy/active.h"
#include "query/browse.h"

namespace tidings {
namespace {

// mboxrd, whose quoting can be undone.
void appendAsMail(std::string& out, std::string_view text, int64_t arrivalMs) {
  const auto time = static_cast<time_t>(arrivalMs / 1000);
  std::tm parts{};
  std::array<char, 64> line{};
  out.append(line.data(),
             std::strftime(line.data(), line.size(), "From news %a %b %e %H:%M:%S %Y\n", gmtime_r(&time, &parts)));
  while (!text.empty()) {
    const std::string_view one = takeUntil(text, '\n');
    if (one.substr(std::min(one.find_first_not_of('>'), one.size())).starts_with("From ")) out += '>';
    out.append(one).push_back('\n');
  }
  out += '\n';
}

void appendAsHistory(std::string& out, const ArticleRecord& record, std::span<const TreeLink> links) {
  const ArticleHead& head = record.head;
  out.append(findMessageId(record.article)).append("\t" + std::to_string(head.arrivalMs / 1000) + "~");
  out.append((head.expires == 0 ? "-" : std::to_string(head.expires)) + "~" + std::to_string(head.size));
  for (const TreeLink& link : links)
    out.append((&link == links.data() ? "\t" : " ") + link.group + "/" + std::to_string(link.number));
  out += '\n';
}

}  // namespace

Exporter::Exporter(Relay& relay, const Selection& selection)
    : relay_(relay),
      selection_(selection),
      end_(relay.store.view([](Store::Access& catalog) { return catalog->totals.nextSequence; })),
      chosen_(groupsMatching(relay, selection.groups)),
      reader_(relay.store) {}

void Exporter::chooseFromNextPage() {
  sequences_.clear();
  const uint64_t from = std::exchange(next_, std::min(end_, History::firstOfPage(next_) + HistoryPage::kSlots));
  Store::Access(relay_.store)->history.forEach(from, next_, [this](const Found& found) {
    const int64_t dateMs = int64_t{found->date} * 1000;
    const bool wanted = std::ranges::any_of(found.links(), std::bind_front(&Exporter::chosen, this));
    if (wanted && dateMs >= selection_.sinceMs && dateMs < selection_.untilMs) sequences_.push_back(found.sequence());
    return true;
  });
  unread_ = sequences_;
}

// Empty only at the end.
std::vector<Exporter::Exported> Exporter::nextArticles() {
  std::vector<Exported> articles;
  while (articles.empty() && (!unread_.empty() || next_ < end_)) {
    if (unread_.empty()) chooseFromNextPage();
    const std::span<const ArticleRecord> records = reader_.read(unread_);
    const Store::Access catalog(relay_.store);
    for (const ArticleRecord& record : records) {
      const Found found = catalog->history.at(record.head.sequence);
      if (!found) continue;
      std::string_view rest = record.article;
      const std::string_view xref = takeUntil(rest, '\n');
      Exported one{&record, std::string(xref.substr(0, xref.find(' ', std::string_view("Xref: ").size()))), {}};
      for (const Link& link : found.links()) {
        const std::string group(catalog->groups.name(link.group()));
        if (!link.gone()) one.text += " " + group + ":" + std::to_string(link.number());
        if (chosen(link)) one.links.push_back({group, link.number()});
      }
      one.text.append("\n").append(rest);
      if (!one.links.empty()) articles.push_back(std::move(one));
    }
  }
  return articles;
}

std::string Exporter::nextPiece(Form form) {
  std::string out;
  for (const Exported& one : nextArticles()) {
    if (form == Form::batch) out.append("#! rnews " + std::to_string(one.text.size()) + "\n").append(one.text);
    if (form == Form::mbox) appendAsMail(out, one.text, one.record->head.arrivalMs);
    if (form == Form::history) appendAsHistory(out, *one.record, one.links);
  }
  return out;
}

uint64_t Exporter::writeTree(const std::string& folder) {
  const std::unique_ptr<Folder> root = relay_.disk.openFolder(folder);
  if (!root->list().empty()) throw BadRequest(folder + " is not empty");
  TreeFiles files(relay_.disk, folder, randomKey().low);
  uint64_t count = 0;
  for (auto articles = nextArticles(); !articles.empty(); articles = nextArticles()) {
    for (const Exported& one : articles) files.add(one.links, one.text);
    count += articles.size();
  }
  files.writeActive(relay_.store.view([this](Store::Access& catalog) {
    std::string active;
    for (uint32_t id = 0; id < chosen_.size(); ++id) {
      const Group& group = catalog->groups[id];
      if (chosen_[id] && group.active())
        appendActiveLine(active, catalog->groups.name(id), group.high, group.low(), group.flag);
    }
    return active;
  }));
  files.abandon();
  return count;
}

}  // namespace tidings
