// A reply to a newsreader, sent while it is made. A reader who stops reading stops the making too.
#pragma once

#include <functional>

#include "wire/wire.h"

namespace tidings {

class ReaderReply {
 public:
  // Sends what `make` makes. If that fails before any of it has gone, the failure is the reply. Later it throws.
  static void send(Wire& wire, const std::function<void(ReaderReply&)>& make);
  // The same, but its end may be left for the caller to send.
  static void add(Wire& wire, const std::function<void(ReaderReply&)>& make);

  // The whole reply, in place of whatever was added before. Nothing may have been sent.
  void line(std::string_view status);
  // Starts a reply that has a block.
  void begin(std::string_view status);
  // Whole lines, stuffed and with CRLF.
  void addLines(std::string_view lines);
  // Text with LF line ends, which may be cut anywhere. endText() follows the last of it.
  void addText(std::string_view text);
  void endText();
  // Of lines or text.
  [[nodiscard]] bool empty() const { return empty_; }
  // For work that may add nothing for a long time. Throws Hangup once the connection has been aborted.
  void checkWanted() const { wire_.checkNotAborted(); }

 private:
  explicit ReaderReply(Wire& wire) : wire_(wire), start_(wire.out.size()) {}

  void sendIfFull();

  Wire& wire_;
  size_t start_;  // in the wire's output, which may still hold earlier replies
  bool hasBlock_ = false;
  bool empty_ = true;
  bool partlySent_ = false;
  bool inLine_ = false;
};

}  // namespace tidings
