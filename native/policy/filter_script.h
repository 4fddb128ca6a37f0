// The operator's filter script, as intake sees it.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tidings {

struct ScriptAnswer {
  bool given = false;
  bool refuses = false;
  std::string text;  // the reason; or, for an article that is taken unjudged, what went wrong
};

class FilterScript {
 public:
  struct Question {
    std::string_view article;
    std::string_view body;
    ScriptAnswer* answer;
  };

  FilterScript() = default;
  FilterScript(const FilterScript&) = delete;
  FilterScript& operator=(const FilterScript&) = delete;
  virtual ~FilterScript() = default;

  // Waits for all the answers, so the caller must not have the store's lock. Thread-safe. Throws TryLater at a stop.
  virtual void ask(std::span<const Question> questions, std::string_view source) = 0;
};

}  // namespace tidings
