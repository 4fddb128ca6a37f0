// tidings-rnews: passes standard input to the running server, without the cost of starting Node.js.
// Whatever else is asked of it, it leaves to "tidings rnews", before it has read any input.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <system_error>
#include <vector>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "rnews/report.h"
#include "rnews/request.h"
#include "system/errors.h"

namespace tidings::rnews {
namespace {

using Words = std::span<char*>;

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return value != nullptr ? value : "";
}

// Empty if the command asks for more than an upload to a data folder.
std::string folderFor(Words words) {
  constexpr std::string_view kJoined = "--data=";
  if (words.size() == 2 && std::string_view(words[0]) == "--data") return words[1];
  if (words.size() == 1 && std::string_view(words[0]).starts_with(kJoined)) return words[0] + kJoined.size();
  if (!words.empty() || !variable("TIDINGS_URL").empty()) return "";
  const std::string folder = variable("TIDINGS_DATA");
  return folder.empty() ? "data" : folder;
}

// Not a terminal, which gets a hint. And no stream is closed, or the socket would take its number.
bool hasPlainStreams() {
  struct stat input{};
  return fstat(STDIN_FILENO, &input) == 0 &&
         (S_ISREG(input.st_mode) || S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)) &&
         fcntl(STDOUT_FILENO, F_GETFD) >= 0 && fcntl(STDERR_FILENO, F_GETFD) >= 0;
}

// With links resolved.
std::string ownPath(const char* invokedAs) {
  std::array<char, PATH_MAX> running{"/proc/self/exe"};
#ifdef __APPLE__
  uint32_t size = running.size();
  _NSGetExecutablePath(running.data(), &size);
#endif
  std::array<char, PATH_MAX> resolved{};
  const bool found =
      realpath(running.data(), resolved.data()) != nullptr || realpath(invokedAs, resolved.data()) != nullptr;
  return found ? resolved.data() : invokedAs;
}

// Returns only if Node.js cannot be started.
Report becomeTidingsRnews(const char* invokedAs, Words words) {
  const std::string own = ownPath(invokedAs);
  const std::string script = own.substr(0, own.rfind('/') + 1) + "../../../dist/server/cli/main.js";
  // Node.js would exit 1 without the script, and that means a damaged batch.
  if (access(script.c_str(), R_OK) != 0)
    return {Exit::kTryLater, "",
            "tidings: cannot read " + script + ": " + std::generic_category().message(errno) + '\n'};
  std::vector<const char*> command{"node", script.c_str(), "rnews"};
  command.insert(command.end(), words.begin(), words.end());
  command.push_back(nullptr);
  execvp(command[0], const_cast<char**>(command.data()));
  return {Exit::kTryLater, "",
          "tidings: cannot start node, which must be on the PATH: " + std::generic_category().message(errno) + '\n'};
}

Report upload(int server) {
  (void)std::signal(SIGPIPE, SIG_IGN);
  for (const int stop : {SIGINT, SIGTERM}) (void)std::signal(stop, [](int number) { std::_Exit(128 + number); });
  try {
    return reportOf(postStandardInput(server));
  } catch (const CommandError& error) {
    return reportOf(error);
  } catch (const BadData& error) {
    return reportOf(CommandError(Exit::kTryLater, std::string("cannot read the server's answer: ") + error.what()));
  }
}

Exit print(const Report& report) {
  // A reader that has seen enough, such as head, is no error.
  const bool written = (std::fputs(report.output.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) || errno == EPIPE;
  if (!written) std::perror("tidings: cannot write the output");
  (void)std::fputs(report.messages.c_str(), stderr);
  return written ? report.exit : Exit::kFailed;
}

Exit run(const char* invokedAs, Words words) {
  const std::string folder = folderFor(words);
  const int server = !folder.empty() && hasPlainStreams() ? connectToServer(folder) : -1;
  return print(server >= 0 ? upload(server) : becomeTidingsRnews(invokedAs, words));
}

}  // namespace
}  // namespace tidings::rnews

int main(int count, char** words) {
  using tidings::rnews::Exit;
  if (count < 1) return static_cast<int>(Exit::kUsage);
  try {
    return static_cast<int>(tidings::rnews::run(words[0], {words + 1, words + count}));
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "tidings: %s\n", error.what());
    return static_cast<int>(Exit::kTryLater);
  }
}
