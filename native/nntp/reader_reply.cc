#include "nntp/reader_reply.h"

#include "article/ascii.h"
#include "system/errors.h"

namespace tidings {

constexpr size_t kReplyPieceBytes = size_t{64} << 10;
constexpr size_t kLongestStatus = 510;  // RFC 3977 section 3.1

void ReaderReply::send(Wire& wire, const std::function<void(ReaderReply&)>& make) {
  add(wire, make);
  wire.send(0);
}

void ReaderReply::add(Wire& wire, const std::function<void(ReaderReply&)>& make) {
  ReaderReply reply(wire);
  const auto fail = [&reply](const std::string& code, const std::exception& error) {
    if (reply.partlySent_) throw Hangup(error.what());
    reply.line(code + error.what());
  };
  try {
    make(reply);
  } catch (const Hangup&) {
    throw;
  } catch (const BadRequest& error) {
    fail("501 ", error);
  } catch (const std::exception& error) {
    fail("403 ", error);
  }
  if (reply.hasBlock_) wire.out += ".\r\n";
  if (wire.unsent() >= kReplyPieceBytes || wire.keepsRepliesApart()) wire.send(0);
}

void ReaderReply::line(std::string_view status) {
  wire_.out.resize(start_);
  for (const char c : status.substr(0, kLongestStatus)) wire_.out += isControl(c) ? ' ' : c;
  wire_.out += "\r\n";
  hasBlock_ = false;
}

void ReaderReply::begin(std::string_view status) {
  line(status);
  hasBlock_ = true;
}

void ReaderReply::addLines(std::string_view lines) {
  wire_.out += lines;
  empty_ = empty_ && lines.empty();
  sendIfFull();
}

void ReaderReply::addText(std::string_view text) {
  empty_ = empty_ && text.empty();
  if (inLine_) {
    inLine_ = text.find('\n') == std::string_view::npos;
    wire_.out.append(takeUntil(text, '\n')).append(inLine_ ? "" : "\r\n");
  }
  if (!text.empty()) {
    appendStuffed(wire_.out, text);
    inLine_ = !text.ends_with('\n');
    if (inLine_) wire_.out.resize(wire_.out.size() - 2);
  }
  sendIfFull();
}

void ReaderReply::endText() {
  if (inLine_) addText("\n");
}

void ReaderReply::sendIfFull() {
  checkWanted();
  if (wire_.out.size() - start_ < kReplyPieceBytes) return;
  partlySent_ = true;
  start_ = 0;
  wire_.send(0);
}

}  // namespace tidings
