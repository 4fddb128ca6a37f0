// Undoes what storing an article in a file did to its lines.
#pragma once

#include <string>
#include <string_view>

namespace tidings {

// If the first line ends in CRLF, each CRLF becomes LF.
void undoCrlf(std::string& text);

// Takes off the dot that NNTP puts before each line that starts with one.
void undoDotStuffing(std::string& text);

// Takes one > off each line that has only those before "From ". Returns false if there was none.
bool undoFromQuoting(std::string& text);

}  // namespace tidings
