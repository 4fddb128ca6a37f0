#include "nntp/post_sender.h"

#include "article/ascii.h"
#include "article/cancel_lock.h"
#include "nntp/sender.h"
#include "store/article_reader.h"

namespace tidings {
namespace {

// The trace headers, which must go before a second injection (RFC 5537 section 3.4.2), and the obsolete ones that INN
// refuses in a post. Message-ID, Date and Injection-Date must stay.
constexpr auto kNotForPosting =
    std::to_array<std::string_view>({"path", "xref", "injection-info", "nntp-posting-host", "nntp-posting-date",
                                     "x-trace", "x-complaints-to", "date-received", "posting-version", "relay-version",
                                     "also-control", "article-names", "article-updates", "see-also"});

std::string asProtoArticle(std::string_view article) {
  auto [head, body] = splitArticle(article);
  std::string proto;
  for (bool kept = true; !head.empty();) {
    const std::string_view line = takeUntil(head, '\n');
    if (!line.starts_with(' ') && !line.starts_with('\t'))
      kept = std::ranges::count(kNotForPosting, lowered(line.substr(0, line.find(':')))) == 0;
    if (kept) proto.append(line).push_back('\n');
  }
  return proto.append("\n").append(body);
}

// Any sender can write .POSTED in Path. Only this site can make the admins' lock that it gives each of its posts.
bool wasPostedHere(const Store& store, const ArticleRecord& record) {
  if (!record.peer.empty() || (record.head.flags & ArticleHead::kImported) != 0) return false;
  const std::string lock = lockFor(keyFor(store.identity().key, "", record.head.id));
  return findHeader(record.article, "Cancel-Lock").find(lock) != std::string_view::npos;
}

// POST has no code for "later". INN passes on that of its own server, and others say it in words.
bool saysLater(std::string_view refusal) {
  const std::string words = lowered(refusal);
  return words.starts_with("441 436") || words.starts_with("441 400") || words.find("try again") != std::string::npos ||
         words.find("try later") != std::string::npos;
}

std::string nextReply(Wire& wire) {
  wire.send(0);
  std::string line(wire.awaitLine());
  wire.in.dropLine();
  return line;
}

// Fills in `reply`. An answer that is not about the article ends the slice, so that the next call signs in afresh.
void postOne(Wire& wire, std::string_view article, Reply& reply, PostSlice& slice) {
  const auto putOff = [&](std::string_view command) {
    reply.kind = Reply::Kind::deferred;
    slice.ended = "it answered " + std::string(command) + " with " + reply.text;
  };
  // It may have been taken before, with the answer lost on the way or in a crash.
  wire.out += "STAT " + reply.id + "\r\n";
  reply.text = nextReply(wire);
  if (reply.text.starts_with("400")) {
    putOff("STAT");
    return;
  }
  reply.kind = Reply::Kind::declined;
  if (reply.text.starts_with("223")) return;

  wire.out += "POST\r\n";
  reply.text = nextReply(wire);
  if (!reply.text.starts_with("340")) {
    putOff("POST");
    return;
  }
  appendBlock(wire.out, asProtoArticle(article));
  slice.bytes += article.size();
  reply.text = nextReply(wire);
  if (reply.text.starts_with("240")) {
    reply.kind = Reply::Kind::taken;
  } else if (reply.text.starts_with("441")) {
    reply.kind = saysLater(reply.text) ? Reply::Kind::deferred : Reply::Kind::rejected;
  } else {
    putOff("a post");
  }
}

Reply settlePost(const Store& store, Wire& wire, const ArticleRecord& record, const Offer& offer, PostSlice& slice) {
  Reply reply{Reply::Kind::notLocal, offer, record.head.id, std::string(findMessageId(record.article)), "not-local"};
  if (!wasPostedHere(store, record)) return reply;
  const During waiting(slice.watch, Stage::write);
  try {
    postOne(wire, record.article, reply, slice);
  } catch (const Hangup& error) {
    slice.end(error);
    reply.kind = Reply::Kind::broke;
  } catch (const BadRequest& error) {
    slice.ended = error.what();
    reply.kind = Reply::Kind::broke;
  }
  if (reply.kind == Reply::Kind::broke) reply.text = slice.ended;
  if (reply.kind <= Reply::Kind::rejected) slice.answers.push_back(reply);
  countReply(slice, reply.kind);
  return reply;
}

}  // namespace

Reply sendPost(Wire& wire, std::string_view article) {
  Reply reply;
  reply.id = findMessageId(article);
  PostSlice slice;
  postOne(wire, article, reply, slice);
  return reply;
}

PostSlice sendPosts(Store& store, EventLog& remarks, Wire& wire, SharedFeedQueue& offers) {
  PostSlice slice;
  slice.watch.enter(Stage::route);
  ArticleReader reader(store);
  std::vector<Offer> unsettled;
  try {
    for (const SteadyTime end = steadyNow() + kLongestSlice; slice.ended.empty() && steadyNow() < end;) {
      unsettled = offers.take(store, 1, 1, true);
      if (unsettled.empty()) break;
      const ArticleRecord* record = reader.read(unsettled.front().sequence);
      std::vector<Reply> replies;
      if (record == nullptr) {
        offers.forget(unsettled.front().sequence);
      } else {
        replies.push_back(settlePost(store, wire, *record, unsettled.front(), slice));
      }
      unsettled.clear();
      const bool sent = record != nullptr && replies.front().kind != Reply::Kind::notLocal;
      offers.record(store, remarks, replies);
      if (sent) store.awaitDurable();  // so a crash leaves at most one post in doubt
    }
    store.requestDurable(store.end());
  } catch (const TryLater& error) {
    slice.ended = error.what();
  }
  offers.giveBack(unsettled, false);
  slice.watch.enter(Stage::route);
  return slice;
}

}  // namespace tidings
