// The class Upload: JavaScript pushes chunks, and a thread of its own takes them in.
#include "addon/binding.h"
#include "addon/chunk_queue.h"
#include "addon/running_site.h"
#include "addon/socket_source.h"

namespace tidings {
namespace {

constexpr uint64_t kVerdictBytesInReceipt = uint64_t{64} << 10;

void writeOutcome(Json& json, const Outcome& outcome) {
  json.object([&] {
    json.field("id", outcome.id.substr(0, 500)).field("verdict", nameOf(outcome.verdict));
    if (outcome.verdict == Verdict::accepted) json.values("links", outcome.links).values("sites", outcome.sites);
    if (!outcome.detail.empty()) json.field("detail", outcome.detail);
    if (outcome.salvaged) json.field("salvaged", true);
  });
}

Json jsonOf(const Receipt& receipt, const Stopwatch& watch, uint64_t verdictBytes, std::string_view stopped) {
  return jsonObject([&](Json& json) {
    json.field("stopped", stopped);
    json.key("counts").object([&] { writeVerdicts(json, receipt.counts); });
    json.field("salvaged", receipt.salvaged).field("bytes", receipt.bytes).field("verdictBytes", verdictBytes);
    json.objects("damage", receipt.damage, [&json](const Damage& damage) {
      json.field("offset", damage.offset).field("cause", damage.cause).key("id");
      damage.id.empty() ? json.null() : json.value(damage.id);
    });
    writeStages(json, watch, {Stage::input, Stage::decompress, Stage::parse, Stage::route, Stage::write, Stage::sync});
  });
}

// But for take() and readVerdicts(), its methods are called on the event loop.
class Upload : public std::enable_shared_from_this<Upload> {
 public:
  Upload(RunningSite& site, Origin origin, bool everyArticle)
      : site_(site.shared_from_this()),
        origin_(std::move(origin)),
        everyArticle_(everyArticle),
        verdicts_(site.store.scratch()) {}

  // Gives a promise of the receipt.
  Napi::Value start(const Napi::Function& onDrain) {
    onDrain_ = Napi::Persistent(onDrain);
    threads_ = onDrain.Env().GetInstanceData<AddonState>()->uploaders;
    // What it holds of JavaScript's may be let go only on the event loop.
    return threads_->run(onDrain.Env(), [self = shared_from_this()]() -> Answer {
      return [self, receipt = self->tryTaking()](Napi::Env env) {
        self->finished_ = true;
        while (!self->held_.empty()) self->releaseChunk();
        self->onDrain_.Reset();
        return receipt(env);
      };
    });
  }

  bool push(const Napi::Buffer<char>& chunk, bool disposable) {
    disposable_ = disposable;
    if (finished_ || chunk.Length() == 0) return true;
    for (const uint64_t read = input_.chunksRead(); released_ < read; ++released_) releaseChunk();
    held_.push_back(Napi::Persistent(chunk));
    return input_.push({chunk.Data(), chunk.Length()});
  }

  void readFromSocket(int descriptor, uint64_t bytes, uint32_t idleSeconds) {
    socket_ = std::make_unique<SocketSource>(descriptor, bytes, std::chrono::seconds(idleSeconds));
    input_.goOnWith(*socket_);
  }

  [[nodiscard]] uint64_t unreadFromSocket() const { return socket_->left(); }

  // With a fault, the input is known to be cut.
  void end(const std::string& fault) {
    input_.end({fault, !fault.empty()});
    if (socket_) socket_->stop();
  }

  std::string readVerdicts(uint64_t offset, size_t most) {
    std::string piece(std::min<uint64_t>(verdicts_.size() - offset, most), '\0');
    piece.resize(verdicts_.read(offset, piece));
    return piece;
  }

 private:
  void releaseChunk() {
    const Napi::Buffer<char> chunk = held_.front().Value();
    held_.pop_front();
    if (disposable_) freeChunk(chunk);
  }

  Answer tryTaking() {
    try {
      return take();
    } catch (...) {
      return
          [failure = std::current_exception()](Napi::Env /*env*/) -> Napi::Value { std::rethrow_exception(failure); };
    }
  }

  Answer take() {
    Stopwatch watch(Stage::input);
    Json shown;
    const Listener listener{everyArticle_, [&shown](const Outcome& outcome) { writeOutcome(shown, outcome); },
                            [&] {
                              verdicts_.append(shown.text);
                              shown.text.clear();
                            }};
    try {
      const Receipt receipt = std::exchange(site_, nullptr)->intake.upload(input_, origin_, listener, watch);
      return answerOf(WithBytes{jsonOf(receipt, watch, verdicts_.size(), ""), "firstVerdicts",
                                readVerdicts(0, kVerdictBytesInReceipt)});
    } catch (const StoppedPartWay<Receipt>& stop) {
      return answerOf(WithBytes{jsonOf(*stop.done, watch, 0, stop.what()), "firstVerdicts", ""});
    }
  }

  std::shared_ptr<RunningSite> site_;
  const Origin origin_;
  const bool everyArticle_;
  Napi::FunctionReference onDrain_;
  std::shared_ptr<Workers> threads_;
  ChunkQueue input_{[this] { threads_->tellLoop([this] { onDrain_.Call({}); }); }};
  std::unique_ptr<SocketSource> socket_;
  Spill verdicts_;  // the items of a JSON array, which may be too long for memory
  std::deque<Napi::Reference<Napi::Buffer<char>>> held_;
  uint64_t released_ = 0;
  bool disposable_ = false;
  bool finished_ = false;
};

}  // namespace

void bindUpload(Napi::Env env, SiteMethods& site) {
  site.sync("openUpload", [](RunningSite& owner, const Origin& origin, bool everyArticle) {
    return std::make_shared<Upload>(owner, origin, everyArticle);
  });

  Methods<Upload> methods(env, "Upload");
  methods.sync("start", [](Upload& upload, Napi::Value onDrain) -> Answer {
    return [receipt = upload.start(onDrain.As<Napi::Function>())](Napi::Env /*env*/) { return receipt; };
  });
  methods.sync("push", [](Upload& upload, Napi::Value chunk, bool disposable) {
    return upload.push(chunk.As<Napi::Buffer<char>>(), disposable);
  });
  methods.sync("readFromSocket", [](Upload& upload, int descriptor, uint64_t bytes, uint32_t idleSeconds) {
    upload.readFromSocket(descriptor, bytes, idleSeconds);
  });
  methods.sync("unreadFromSocket", [](Upload& upload) { return upload.unreadFromSocket(); });
  methods.sync("end", [](Upload& upload, const std::string& fault) { upload.end(fault); });
  methods.async("readVerdicts",
                [](Upload& upload, uint64_t offset) { return upload.readVerdicts(offset, size_t{1} << 20); });
}

}  // namespace tidings
