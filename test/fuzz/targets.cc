// libFuzzer's way into each parser; FUZZ names which. Besides the sanitizers, each has a property to keep.
#include <cstdlib>
#include <map>

#include "../native/support/samples.h"
#include "article/binaries.h"
#include "article/cancel_lock.h"
#include "article/date.h"
#include "article/lists.h"
#include "article/rewrite.h"
#include "batch/unbatcher.h"
#include "catalog/catalog.h"
#include "policy/active.h"
#include "policy/explain.h"
#include "policy/explist.h"
#include "policy/moderators.h"
#include "policy/router.h"
#include "transfer/legacy_formats.h"
#include "transfer/mending.h"
#include "transfer/splitter.h"
#include "wire/framing.h"

namespace tidings {
namespace {

void insist(bool holds) {
  if (!holds) std::abort();
}

struct Transcript final : BatchSink {
  void article(std::string_view bytes, bool salvaged) override { text.append(bytes).append(salvaged ? "|s|" : "|"); }
  void oversize(std::string_view /*id*/, uint64_t size) override { text += "big " + std::to_string(size); }
  void damage(Damage damage) override { text += "damage " + std::to_string(damage.offset) + damage.cause; }
  void flush() override {}

  std::string text;
};

std::string unbatched(std::string_view input, size_t chunk) {
  StringSource source(input);
  source.nextChunk = [chunk] { return chunk; };
  Transcript transcript;
  Stopwatch watch(Stage::parse);
  unbatch(source, transcript, {&posixFileSystem(), "."},
          {.articleBytes = 1024, .uploadBytes = 1 << 20, .decoderBytes = 16 << 20}, watch);
  return transcript.text;
}

// The outcome does not depend on where the reads fall.
void fuzzBatch(std::string_view input) {
  insist(unbatched(input, SIZE_MAX) == unbatched(input, 1 + (input.size() % 13)));
}

struct SplitTranscript final : SplitSink {
  void found(FoundArticle article) override {
    text += std::to_string(article.line) + "|" + article.text + "|";
    bytes += article.text.size();
  }
  void tooBig(const Remark& place) override { unsure(place); }
  void damaged(const Remark& remark, bool /*cut*/) override { unsure(remark); }
  void unsure(const Remark& remark) override { text += std::to_string(remark.line) + remark.id + remark.words; }

  std::string text;
  size_t bytes = 0;
};

SplitTranscript splitUp(std::string_view input, size_t chunk, size_t articleBytes) {
  StringSource source(input);
  source.nextChunk = [chunk] { return chunk; };
  Window window(source, {&posixFileSystem(), "."}, (2 * articleBytes) + 65536, UINT64_MAX);
  SplitTranscript transcript;
  splitArticles(window, 1, {.articleBytes = articleBytes}, {input.size() % 2 == 0, input.size() % 3 == 0}, transcript);
  return transcript;
}

// The outcome does not depend on where the reads fall, and no byte is given twice.
void fuzzSplit(std::string_view input) {
  const size_t articleBytes = input.size() % 5 == 0 ? 128 : 4096;
  const SplitTranscript whole = splitUp(input, SIZE_MAX, articleBytes);
  insist(whole.text == splitUp(input, 1 + (input.size() % 13), articleBytes).text && whole.bytes <= input.size());
}

std::string lzwDecoded(std::string_view in) {
  const auto decoder = lzwDecoder();
  std::string out;
  for (std::array<char, 4096> piece{}; out.size() < (1 << 20);) {
    const bool ended = in.empty();
    std::span<char> room = piece;
    const Decoder::Step step = decoder->run(in, room);
    out.append(piece.data(), piece.size() - room.size());
    if (step != Decoder::Step::more || (ended && room.size() == piece.size())) break;
  }
  return out;
}

void fuzzLzw(std::string_view input) {
  lzwDecoded("\x1F\x9D" + std::string(input));
  insist(lzwDecoded(compressed(std::string(input))) == input);
}

// What is sound stays sound, with the same ID, once it has been rewritten.
void fuzzHeaders(std::string_view input) {
  Headers headers;
  if (headers.parse(input, {}) == Verdict::accepted) {
    const Rewrite rewrite{input, headers.edits(), "Xref: here a:1\n", "here!"};
    std::string filed(rewrite.size(), '\0');
    rewrite.copyTo(filed.data());
    Headers again;
    insist(again.parse(filed, {}) == Verdict::accepted && again[Field::messageId] == headers[Field::messageId]);
    insist(again.body() == headers.body() && headers.body() == splitArticle(input).second);
    forEachHop(headers[Field::path], [](std::string_view hop) { insist(!hop.empty()); });
    opensAny(printsOfKeys({}, headers[Field::cancelKey]), printsOfLocks({}, headers[Field::cancelLock]));
    insist(targetOf(headers).size() <= 250);
  }
  insist(findBinary(input).bytes <= input.size() && findMessageId(input).size() <= 250);
  if (std::string old(input); tidyArticle(old)) {
    const std::string body(splitArticle(old).second);
    mendHeaders(old, {"a.b", input.substr(0, 60)});
    insist(splitArticle(old).second == body);
  }
}

void fuzzDates(std::string_view input) {
  const auto date = parseDate(input);
  insist(!date || (*date > -70'000'000'000 && *date < 300'000'000'000));
}

// The bitmap agrees with the direct reading of sys, and active survives being written out.
void fuzzPolicy(std::string_view input) {
  Diagnostics ofSys(input);
  const Sys sys = parseSys(input, "here", {}, ofSys);
  for (uint32_t i = 0; ofSys.errors.empty() && i < std::min<size_t>(sys.entries.size(), 3); ++i) {
    Sys one = sys;
    one.entries = {sys.entries[i]};
    Router router(one, {0});
    const std::array<std::string_view, 2> groups = {"a.b.c", "b"};
    const Routing routing{"a!b!c", "", "", false, 100, 2};
    router.begin();
    for (const std::string_view group : groups) router.listUnknown(group);
    insist(!router.sites(routing).empty() == explain(one.entries[0], groups, routing).queued);
  }
  Diagnostics ofActive(input);
  const Active active = parseActive(input, {}, ofActive);
  if (ofActive.errors.empty()) {
    const std::string written =
        rewriteActive(input, [](std::string_view name, std::string& out) { appendActiveLine(out, name, 1, 1, "y"); });
    Diagnostics ofWritten(written);
    insist(parseActive(written, {}, ofWritten).groups.size() == active.groups.size());
  }
  Diagnostics ofExplist(input);
  const Explist explist = parseExplist(input, ofExplist);
  if (ofExplist.errors.empty()) ExplistIndex(explist).lineFor("a.b.c", false);
  Diagnostics ofNewsgroups(input);
  checkNewsgroups(input, ofNewsgroups);
  const std::string address = Moderators(input, {}).of("a.b.c").address;
  insist(address.find_first_of(" \t\r\n") == std::string::npos);
}

// Damage meets the checksums. Behind them, the decoders get any payload, and either read it or say that it is bad.
void fuzzRecords(std::string_view input) {
  if (input.empty()) return;
  std::vector<char> bytes(recordSize(input.size()));
  input.copy(bytes.data(), input.size());
  insist(!readRecord({bytes.data(), input.size()}, 1, 48));
  input.copy(bytes.data() + sizeof(RecordHead), input.size());
  sealRecord(bytes.data(), RecordType::article, input.size(), 1, 48);
  const std::string_view payload = readRecord({bytes.data(), bytes.size()}, 1, 48).value_or(Record{}).payload;
  insist(payload == input && !readRecord({bytes.data(), bytes.size()}, 1, 56));
  const std::array<std::function<void()>, 4> decoders = {
      [payload] { Extras::decode(ArticleRecord::decode(payload).extras); }, [payload] { Extras::decode(payload); },
      [payload] { insist(Definitions::decode(payload).encode() == payload); },
      [payload] {
        ByteReader reader(payload);
        EarlyKeys().decode(reader);
      }};
  for (const auto& decode : decoders) {
    try {
      decode();
    } catch (const BadData&) {  // NOLINT(bugprone-empty-catch): that is a sound answer
    }
  }
}

std::string unstuffed(std::string_view input, size_t chunk) {
  Inbox inbox;
  std::string seen;
  try {
    for (bool inBlock = false; !input.empty();) {
      const std::span<char> room = inbox.room();
      const size_t count = input.copy(room.data(), std::min(room.size(), chunk));
      inbox.added(count);
      input.remove_prefix(count);
      for (;; inBlock = !inBlock) {
        const auto line = inBlock ? std::nullopt : inbox.peekLine();
        const auto block = inBlock ? inbox.takeBlock(300) : std::nullopt;
        if (!line && !block) break;
        seen.append(line ? *line : block->bytes).append("|");
        if (line) inbox.dropLine();
      }
    }
  } catch (const BadRequest&) {
    seen += "too long";
  }
  return seen;
}

// No text can end its block early, and the outcome does not depend on where the reads fall.
void fuzzNntp(std::string_view input) {
  insist(unstuffed(input, SIZE_MAX) == unstuffed(input, 1 + (input.size() % 7)));
  std::string wire = "A\r\n";
  appendBlock(wire, input);
  const std::string seen = unstuffed(wire + "B\r\n", 5);
  insist(seen.ends_with("|B|") && std::ranges::count(seen, '|') <= 3 + std::ranges::count(input, '|'));
}

}  // namespace
}  // namespace tidings

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tidings;
  static const std::map<std::string, void (*)(std::string_view)> kTargets = {
      {"batch", fuzzBatch},   {"lzw", fuzzLzw},         {"headers", fuzzHeaders}, {"dates", fuzzDates},
      {"policy", fuzzPolicy}, {"records", fuzzRecords}, {"nntp", fuzzNntp},       {"split", fuzzSplit}};
  static const auto kTarget = kTargets.at(std::getenv("FUZZ"));  // NOLINT(concurrency-mt-unsafe): there is one thread
  kTarget({reinterpret_cast<const char*>(data), size});
  return 0;
}
