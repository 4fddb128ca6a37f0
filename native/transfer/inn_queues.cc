#include "transfer/inn_queues.h"

#include <filesystem>

#include "article/ascii.h"
#include "article/headers.h"
#include "store/cursor.h"
#include "transfer/growing_lines.h"

namespace tidings {
namespace {

uint64_t printOfToken(std::string_view token) { return siphash({}, token).low; }

template <typename T, typename Key = std::identity>
void sortOnce(std::vector<T>& items, Key key = {}) {
  std::ranges::sort(items, {}, key);
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

struct QueueLine {
  std::string_view id;
  std::string_view token;
  bool namesSite = false;
};

// The feed's flags say which words a line has, and in what order.
QueueLine parseQueueLine(std::string_view text, std::string_view site) {
  QueueLine line;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (std::string_view word; !(word = takeWord(text)).empty();) {
    if (line.id.empty() && word.starts_with('<') && word.ends_with('>')) line.id = word;
    if (line.token.empty() && word.size() > 2 && word.starts_with('@') && word.ends_with('@')) line.token = word;
    line.namesSite |= equalsIgnoringCase(word, site);
  }
  return line;
}

}  // namespace

void InnQueues::read(const std::vector<InnQueue>& queues) {
  for (const InnQueue& queue : queues) {
    Listed& listed = listed_.emplace_back();
    InnQueueCounts& count = counts.emplace_back();
    count.site = queue.site;
    for (const InnQueueFile& file : queue.files) {
      try {
        std::error_code unknown;
        if (std::filesystem::exists(file.path, unknown) || unknown) readFile(file, listed, count);
      } catch (const TryLater& error) {
        count.failure = error.what();
      }
    }
    sortOnce(listed.ids, [](const Hash128& id) { return std::pair(id.high, id.low); });
    sortOnce(listed.tokens);
    count.listed = listed.ids.size() + listed.tokens.size();
    for (const uint64_t token : listed.tokens) tokens_.push_back({.token = token});
    sortOnce(tokens_, &Token::token);
  }
}

// innfeed writes how far it has got over the first line of the file that it is sending.
void InnQueues::readFile(const InnQueueFile& file, Listed& listed, InnQueueCounts& count) const {
  GrowingLines lines(file.path);
  uint64_t checkpoint = 0;
  for (bool more = true; more;) {
    const uint64_t offset = lines.offset();
    const std::optional<std::string_view> whole = lines.next();
    more = whole.has_value();
    const std::string_view text = trim(whole.value_or(lines.rest()));
    if (const auto number = offset == 0 ? parseNumber(text) : std::nullopt) {
      checkpoint = *number <= lines.size() ? *number : 0;
      continue;
    }
    const QueueLine line = parseQueueLine(text, count.site);
    if (text.empty() || offset < checkpoint || (file.shared && !line.namesSite)) continue;
    if (!line.id.empty()) {
      listed.ids.push_back(store_.hashOf(line.id));
    } else if (!line.token.empty()) {
      listed.tokens.push_back(printOfToken(line.token));
    } else if (more) {
      ++count.badLines;
    }
  }
}

InnQueues::Token* InnQueues::findToken(uint64_t token) {
  const auto at = std::ranges::lower_bound(tokens_, token, {}, &Token::token);
  return at != tokens_.end() && at->token == token ? &*at : nullptr;
}

void InnQueues::noteToken(std::string_view token, const InnEntry& entry) {
  if (Token* wanted = tokens_.empty() ? nullptr : findToken(printOfToken(token))) wanted->entry = entry;
}

// Only an article's own text gives INN's hash of its ID. Those that arrived in the right seconds are read.
void InnQueues::findArticlesOfTokens() {
  if (tokens_.empty()) return;
  std::vector<uint32_t> arrivals;
  arrivals.reserve(tokens_.size());
  for (const Token& token : tokens_) arrivals.push_back(token.entry.arrival);
  sortOnce(arrivals);
  const auto hashOf = [](const Token& token) { return token.entry.hash; };
  const auto fits = [&arrivals](const ReadView& /*view*/, const Found& found) {
    return std::ranges::binary_search(arrivals, found->arrival);
  };
  std::ranges::sort(tokens_, {}, hashOf);
  Cursor cursor = Cursor::ofHistory(store_);
  for (auto records = cursor.nextArticles(fits); !records.empty(); records = cursor.nextArticles(fits)) {
    for (const ArticleRecord& record : records) {
      for (Token& token : std::ranges::equal_range(tokens_, innHashOf(findMessageId(record.article)), {}, hashOf))
        token.sequence = record.head.sequence;
    }
  }
  std::ranges::sort(tokens_, {}, &Token::token);
}

std::vector<uint64_t> InnQueues::sequencesOf(const Listed& listed, InnQueueCounts& count) {
  std::vector<uint64_t> sequences;
  sequences.reserve(count.listed);
  for (const uint64_t token : listed.tokens) sequences.push_back(findToken(token)->sequence);
  for (const Hash128& id : listed.ids) {
    sequences.push_back(store_.readAhead([&id](const ReadView& view) {
      const Found found = view.find(id);
      return found && found->stored() ? found.sequence() : 0;
    }));
  }
  count.absent = std::erase(sequences, uint64_t{0});
  sortOnce(sequences);
  return sequences;
}

// One that was dropped is queued again, since INN may only have been moving its file at the time.
uint64_t InnQueues::add(uint32_t feed, std::span<const uint64_t> sequences) {
  uint64_t added = 0;
  for (size_t done = 0; done < sequences.size(); done += Cursor::kStepEntries) {
    store_.writeAhead([&](Transaction& transaction) {
      std::vector<uint64_t> chosen;
      for (const uint64_t sequence : sequences.subspan(done, std::min(Cursor::kStepEntries, sequences.size() - done))) {
        const Found found = transaction.at(sequence);
        if (!found || !found->stored() || transaction.isQueued(feed, found)) continue;
        if (!testBit(found.sites(), feed) || transaction.feed(feed).dropped.contains(sequence))
          chosen.push_back(sequence);
      }
      transaction.requeue(feed, chosen);
      added += chosen.size();
    });
  }
  return added;
}

uint64_t InnQueues::dropAllBut(uint32_t feed, std::span<const uint64_t> sequences) {
  uint64_t dropped = 0;
  for (Cursor cursor = Cursor::ofFeed(store_, feed); !cursor.done();) {
    std::vector<Acknowledgement> ranges;
    cursor.step(
        [&](const ReadView& /*view*/, const Found& found) {
          const uint64_t sequence = found.sequence();
          const bool goes =
              (found->flags & ArticleHead::kFromInn) != 0 && !std::ranges::binary_search(sequences, sequence);
          if (goes && (ranges.empty() || ranges.back().to != sequence)) ranges.push_back({sequence, 0, feed});
          if (goes) ranges.back().to = sequence + 1;
          return true;
        },
        [&](Transaction& transaction) {
          for (const Acknowledgement& range : ranges) dropped += transaction.discard(range);
        });
  }
  return dropped;
}

void InnQueues::settle() {
  findArticlesOfTokens();
  for (size_t i = 0; i < counts.size(); ++i) {
    InnQueueCounts& count = counts[i];
    const auto feed = store_.readAhead([&count](const ReadView& view) { return view.findFeed(count.site); });
    count.known = feed.has_value();
    if (!feed) continue;
    const std::vector<uint64_t> sequences = sequencesOf(listed_[i], count);
    if (count.failure.empty()) count.dropped = dropAllBut(*feed, sequences);
    count.added = add(*feed, sequences);
  }
  store_.awaitDurable();
}

}  // namespace tidings
