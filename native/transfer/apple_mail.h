// Apple Mail's .emlx: a line with the message's length, the message, and a property list.
#pragma once

#include "transfer/splitter.h"

namespace tidings {

// Takes the message at the scanner's released point, and moves past it. Returns false if there is none in this form.
bool takeAppleMail(TextScanner& scanner, Window& window, SplitSink& sink, bool first);

}  // namespace tidings
