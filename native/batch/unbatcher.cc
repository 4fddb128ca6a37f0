#include "batch/unbatcher.h"

#include <algorithm>

#include "article/ascii.h"
#include "article/headers.h"
#include "batch/framing.h"
#include "batch/sniff.h"

namespace tidings {
namespace {

using Kind = Frame::Kind;

// Turns each CRLF into LF, in place.
std::string_view withoutCrlf(char* start, size_t size) {
  std::string_view rest(start, size);
  char* out = start;
  while (!rest.empty()) {
    const size_t length = std::min(rest.find("\r\n", 1), rest.size());
    const std::string_view line = rest.substr(0, length).substr(rest.starts_with("\r\n") ? 1 : 0);
    std::memmove(out, line.data(), line.size());
    out += line.size();
    rest.remove_prefix(length);
  }
  return {start, static_cast<size_t>(out - start)};
}

// Reads uncompressed input from the window's released point.
class Splitter {
 public:
  Splitter(Window& window, BatchSink& sink, const Limits& limits)
      : window_(window), framing_(window), sink_(sink), limits_(limits) {}

  void run(std::string_view start) {
    const uint64_t offset = window_.released();
    if (const std::string_view format = foreignFormat(start); !format.empty()) {
      sink_.damage({offset, "", "this is not a news batch: it seems to be " + std::string(format)});
      return;
    }
    if (startsWithHeader(start)) {
      readBareArticle(offset);
    } else {
      readBatch(offset);
    }
    for (reportEnding(); window_.resume(); reportEnding()) readBatch(resynchronise(window_.length()));
  }

 private:
  void readBatch(uint64_t offset) {
    for (window_.release(offset); !window_.at(offset, 1).empty(); window_.release(offset)) {
      const Frame frame = framing_.examine(offset);
      if (frame.kind == Kind::whole) {
        deliver(frame, offset < damagedUntil_);
        offset = frame.next;
      } else {
        report(frame, offset, idIn(frame));
        offset = resynchronise(offset + 1);
      }
    }
  }

  // Finds the next batch line whose article is whole, or the end of input. A broken one on the way is
  // reported too, unless it seems to be mere text within the damaged article.
  uint64_t resynchronise(uint64_t from) {
    for (auto found = framing_.search(from); found; found = framing_.search(*found + 1)) {
      const Frame frame = framing_.examine(*found);
      if (frame.kind == Kind::whole) return *found;
      if (frame.kind == Kind::noLine || frame.kind == Kind::cutLine) continue;
      std::string id = idIn(frame);
      if (!id.empty() || *found >= damagedUntil_) report(frame, *found, std::move(id));
    }
    return window_.length();
  }

  void deliver(const Frame& frame, bool salvaged) {
    const uint64_t size = frame.end - frame.start;
    if (size == 0) return;  // C News skips a count of zero too
    if (size > limits_.articleBytes * (frame.crlf ? 2 : 1)) {
      sink_.oversize(idIn(frame), size);
      return;
    }
    std::string_view article = window_.at(frame.start, size).substr(0, size);
    if (frame.crlf) article = withoutCrlf(window_.writable(frame.start), size);
    if (article.size() > limits_.articleBytes) {
      sink_.oversize(findMessageId(article), article.size());
    } else {
      sink_.article(article, salvaged);
    }
  }

  void readBareArticle(uint64_t start) {
    const size_t most = 2 * limits_.articleBytes;
    std::string_view bytes = window_.at(start, most + 1);
    std::string id(findMessageId(bytes));
    const size_t lineEnd = bytes.find('\n');
    const bool crlf = lineEnd != std::string_view::npos && bytes[lineEnd - 1] == '\r';
    const bool held = bytes.size() <= most;
    for (uint64_t at = start; !held && !bytes.empty(); bytes = window_.at(at, 1)) window_.release(at += bytes.size());
    if (window_.ending().cut) {
      sink_.damage({start, std::move(id), "the article may be incomplete" + takeFault(), true});
    } else if (held) {
      deliver({.kind = Kind::whole, .start = start, .end = window_.length(), .crlf = crlf}, false);
    } else {
      sink_.oversize(id, window_.length() - start);
    }
  }

  std::string idIn(const Frame& frame) {
    if (frame.kind == Kind::noLine || frame.kind == Kind::cutLine) return {};
    return std::string(findMessageId(framing_.head(frame.start)));
  }

  void report(const Frame& frame, uint64_t offset, std::string id) {
    damagedUntil_ = std::max(damagedUntil_, frame.start + frame.count);
    sink_.damage({offset, std::move(id), causeOf(frame, offset), frame.kind == Kind::cutArticle});
  }

  std::string causeOf(const Frame& frame, uint64_t offset) {
    const std::string count = std::to_string(frame.count);
    if (frame.kind == Kind::cutLine) return "the input ends inside a batch line" + takeFault();
    if (frame.kind == Kind::cutArticle) {
      return "the batch line counts " + count + " bytes, but the input ends " +
             std::to_string(window_.length() - frame.start) + " bytes after it" + takeFault();
    }
    if (frame.kind == Kind::miscounted) {
      return "the batch line counts " + count + " bytes, but they are followed by " + lineAt(frame.next) +
             " instead of the next batch line";
    }
    const bool binary =
        std::ranges::any_of(window_.at(offset, 64).substr(0, 64), [](char c) { return isControl(c) && !isSpace(c); });
    return std::string("expected \"#! rnews N\" or an article's headers, but this seems to be ") +
           (binary ? "binary data" : "other text: " + lineAt(offset));
  }

  std::string lineAt(uint64_t offset) {
    std::string_view text = window_.at(offset, 100).substr(0, 100);
    return quoted(trim(takeUntil(text, '\n')));
  }

  // The stream's own fault goes into the report of the article that it cut, if there is one.
  std::string takeFault() {
    if (faultReported_ || window_.ending().fault.empty()) return {};
    faultReported_ = true;
    return "; " + window_.ending().fault;
  }

  void reportEnding() {
    if (!faultReported_ && !window_.ending().fault.empty())
      sink_.damage({window_.length(), "", window_.ending().fault});
    faultReported_ = false;
  }

  Window& window_;
  Framing framing_;
  BatchSink& sink_;
  const Limits& limits_;
  uint64_t damagedUntil_ = 0;
  bool faultReported_ = false;
};

}  // namespace

uint64_t unbatch(Unwrapped& input, BatchSink& sink, const Limits& limits) {
  if (input.refusal().empty()) {
    input.window().beforeRead([&sink] { sink.flush(); });
    Splitter(input.window(), sink, limits).run(input.start());
  } else {
    sink.damage({0, "", input.refusal()});
  }
  sink.flush();
  return input.refusal().empty() ? input.window().length() : 0;
}

uint64_t unbatch(Source& source, BatchSink& sink, const Scratch& scratch, const Limits& limits, Stopwatch& watch) {
  Unwrapped input(source, scratch, limits, watch);
  return unbatch(input, sink, limits);
}

}  // namespace tidings
