// Carries intake's questions for the filter script to the event loop, and waits for the answers.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "addon/convert.h"
#include "policy/filter_script.h"

namespace tidings {

class ScriptChannel final : public FilterScript {
 public:
  // Only of an article that is refused, or was not judged.
  struct Finding {
    size_t at = 0;
    ScriptAnswer answer;
  };

  // `onBatch` is called with a batch's number, its count of articles, its heads as JSON, and its bodies.
  static std::shared_ptr<ScriptChannel> open(const Napi::Function& onBatch);

  void ask(std::span<const Question> questions, std::string_view source) override;
  void answer(uint64_t batch, const std::vector<Finding>& findings);
  void close();

 private:
  void askOnce(std::span<const Question> questions, std::string_view source);

  std::mutex mutex_;
  std::condition_variable answered_;
  std::optional<Napi::ThreadSafeFunction> onBatch_;  // until it is closed
  std::map<uint64_t, std::span<const Question>> waiting_;
  uint64_t batches_ = 0;
};

}  // namespace tidings
