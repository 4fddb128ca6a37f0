// A client that waits for each reply before it sends the next request, and costs little. Usage: lockstep PORT
// Standard input has steps. Each is the line "KIND NUMBER LENGTH", and then a request of LENGTH bytes.
//   lines   the reply is NUMBER lines
//   block   the reply is NNTP's multi-line block, or one line of refusal
//   http    the reply is an HTTP response
//   run     takes the steps so far, and prints "REAL CPU LENGTH" and the replies. CPU is that of process NUMBER
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "../system_calls.h"

namespace {

struct Step {
  std::string kind;
  int number = 0;
  std::string request;
};

bool isWholeResponse(std::string_view reply) {
  constexpr std::string_view kLength = "\r\ncontent-length: ";
  const size_t end = reply.find("\r\n\r\n");
  if (end == std::string_view::npos) return false;
  const size_t length = reply.substr(0, end).find(kLength);
  if (length == std::string_view::npos) return reply.ends_with("\r\n0\r\n\r\n");
  return reply.size() >= end + 4 + std::strtoul(&reply[length + kLength.size()], nullptr, 10);
}

bool isWhole(std::string_view reply, const Step& step) {
  if (step.kind == "lines") return std::ranges::count(reply, '\n') >= step.number;
  if (step.kind == "block") return reply.ends_with(reply.starts_with('2') ? "\r\n.\r\n" : "\r\n");
  return isWholeResponse(reply);
}

class Conversation {
 public:
  explicit Conversation(in_port_t port) : server_(connectTo(port)) {}

  void run(const std::vector<Step>& steps, pid_t watched) {
    clockid_t cpuClock{};
    check(clock_getcpuclockid(watched, &cpuClock) == 0, "the server's clock");
    used_ = 0;
    const double cpuBefore = secondsOn(cpuClock);
    const double start = secondsOn(CLOCK_MONOTONIC);
    for (const Step& step : steps) take(step);
    const double real = secondsOn(CLOCK_MONOTONIC) - start;
    const double cpu = secondsOn(cpuClock) - cpuBefore;
    writeAll(STDOUT_FILENO, std::to_string(real) + ' ' + std::to_string(cpu) + ' ' + std::to_string(used_) + '\n');
    writeAll(STDOUT_FILENO, {replies_.data(), used_});
  }

 private:
  void take(const Step& step) {
    writeAll(server_, step.request);
    for (const size_t start = used_; !isWhole({replies_.data() + start, used_ - start}, step);) {
      check(used_ < replies_.size(), "the replies are too long");
      // The kernel forgets this option. Without it, a server that has Nagle's algorithm on waits 40 ms.
      turnOn(server_, TCP_QUICKACK);
      const ssize_t count = read(server_, replies_.data() + used_, replies_.size() - used_);
      check(count > 0, "the server closed the connection");
      used_ += static_cast<size_t>(count);
    }
  }

  int server_;
  // Filled beforehand, so that no page fault is timed.
  std::string replies_ = std::string(96 << 20, ' ');
  size_t used_ = 0;
};

}  // namespace

int main(int count, char** words) {
  check(count == 2, "usage: lockstep PORT");
  std::ios::sync_with_stdio(false);
  Conversation conversation(static_cast<in_port_t>(std::stoi(words[1])));
  std::vector<Step> steps;
  Step step;
  for (std::streamsize length = 0; std::cin >> step.kind >> step.number >> length;) {
    step.request.resize(static_cast<size_t>(length));
    std::cin.get();
    std::cin.read(step.request.data(), length);
    if (step.kind == "run") {
      conversation.run(steps, step.number);
      steps.clear();
    } else {
      steps.push_back(step);
    }
  }
}
