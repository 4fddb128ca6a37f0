// An upload: JavaScript pushes chunks, and a thread of its own takes them through ingest().
#include "intake/upload.h"

#include <thread>

#include "addon/binding.h"
#include "addon/chunk_queue.h"
#include "addon/socket_source.h"

namespace tidings {
namespace {

struct Upload {
  explicit Upload(const Scratch& scratch) : verdicts(scratch) {}

  Napi::ThreadSafeFunction notify;
  ChunkQueue input{[this] { notify.NonBlockingCall(); }};
  std::unique_ptr<SocketSource> socket;
  std::thread thread;
  Spill verdicts;  // the items of a JSON array, which may be too long for memory
  Json receipt;
  std::exception_ptr failure;

  // The event loop's own.
  std::deque<Napi::Reference<Napi::Buffer<char>>> held;
  uint64_t released = 0;
  bool finished = false;
};

void writeOutcome(Json& json, const Outcome& outcome) {
  json.object([&] {
    json.field("id", outcome.id.substr(0, 500)).field("verdict", nameOf(outcome.verdict));
    if (outcome.verdict == Verdict::accepted) json.values("links", outcome.links).values("sites", outcome.sites);
    if (!outcome.detail.empty()) json.field("detail", outcome.detail);
    if (outcome.salvaged) json.field("salvaged", true);
  });
}

Json jsonOf(const Receipt& receipt, const Stopwatch& watch, uint64_t verdictBytes) {
  return jsonObject([&](Json& json) {
    json.key("counts").object([&] {
      for (size_t i = 0; i < kVerdictNames.size(); ++i) json.field(kVerdictNames.at(i), receipt.counts.at(i));
    });
    json.field("salvaged", receipt.salvaged).field("bytes", receipt.bytes).field("verdictBytes", verdictBytes);
    json.objects("damage", receipt.damage, [&json](const Damage& damage) {
      json.field("offset", damage.offset).field("cause", damage.cause).key("id");
      damage.id.empty() ? json.null() : json.value(damage.id);
    });
    writeStages(json, watch, {Stage::input, Stage::decompress, Stage::parse, Stage::route, Stage::write, Stage::sync});
  });
}

void take(Upload& upload, Relay& relay, const Origin& origin, bool everyArticle) {
  try {
    Stopwatch watch(Stage::input);
    Json shown;
    const Listener listener{everyArticle, [&shown](const Outcome& outcome) { writeOutcome(shown, outcome); },
                            [&] {
                              upload.verdicts.append(shown.text);
                              shown.text.clear();
                            }};
    const Receipt receipt = ingest(relay, upload.input, origin, listener, watch);
    upload.receipt = jsonOf(receipt, watch, upload.verdicts.size());
  } catch (...) {
    upload.failure = std::current_exception();
  }
}

// startUpload(relay, origin, everyArticle, onDrain) gives { upload, receipt }.
Napi::Value startUpload(Call call) {
  const Napi::Env env = call.Env();
  const std::shared_ptr<Relay> relay = unwrap<Relay>(call[0]);
  const Origin origin = originOf(call[1]);
  const bool everyArticle = call[2].ToBoolean();
  const auto upload = std::make_shared<Upload>(relay->scratch());
  const Napi::Promise::Deferred deferred(env);

  const auto finish = [upload, deferred](Napi::Env loop) {
    if (upload->thread.joinable()) upload->thread.join();
    upload->finished = true;
    upload->held.clear();
    if (upload->failure) {
      deferred.Reject(errorOf(loop, upload->failure));
    } else {
      deferred.Resolve(Napi::String::New(loop, upload->receipt.text));
    }
  };
  upload->notify = Napi::ThreadSafeFunction::New(env, call[3].As<Napi::Function>(), "upload", 0, 1, finish);
  try {
    upload->thread = std::thread([own = upload.get(), relay, origin, everyArticle] {
      take(*own, *relay, origin, everyArticle);
      own->notify.Release();
    });
  } catch (const std::system_error& error) {
    upload->failure = std::make_exception_ptr(TryLater(std::string("cannot start a thread: ") + error.what()));
    upload->notify.Release();
  }

  Napi::Object result = Napi::Object::New(env);
  result.Set("upload", wrap(env, upload));
  result.Set("receipt", deferred.Promise());
  return result;
}

Napi::Value pushChunk(Call call) {
  Upload& upload = *unwrap<Upload>(call[0]);
  const auto chunk = call[1].As<Napi::Buffer<char>>();
  if (upload.finished || chunk.Length() == 0) return Napi::Boolean::New(call.Env(), true);
  for (const uint64_t read = upload.input.chunksRead(); upload.released < read; ++upload.released)
    upload.held.pop_front();
  upload.held.push_back(Napi::Persistent(chunk));
  return Napi::Boolean::New(call.Env(), upload.input.push({chunk.Data(), chunk.Length()}));
}

Napi::Value readFromSocket(Call call) {
  Upload& upload = *unwrap<Upload>(call[0]);
  upload.socket = std::make_unique<SocketSource>(static_cast<int>(numberOf(call[1])), numberOf(call[2]),
                                                 std::chrono::seconds(numberOf(call[3])));
  upload.input.goOnWith(*upload.socket);
  return call.Env().Undefined();
}

Napi::Value unreadFromSocket(Call call) {
  return Napi::Number::New(call.Env(), static_cast<double>(unwrap<Upload>(call[0])->socket->left()));
}

// With a fault, the input is known to be cut.
Napi::Value endUpload(Call call) {
  std::string fault = textOf(call[1]);
  const bool cut = !fault.empty();
  Upload& upload = *unwrap<Upload>(call[0]);
  upload.input.end({std::move(fault), cut});
  if (upload.socket) upload.socket->stop();
  return call.Env().Undefined();
}

Napi::Value readVerdicts(Call call) {
  return later(call.Env(), [upload = unwrap<Upload>(call[0]), offset = numberOf(call[1])]() -> Answer {
    std::string piece(std::min<uint64_t>(upload->verdicts.size() - offset, size_t{1} << 20), '\0');
    piece.resize(upload->verdicts.read(offset, piece));
    return piece;
  });
}

Napi::Value releaseUpload(Call call) {
  unwrap<Upload>(call[0]).reset();
  return call.Env().Undefined();
}

}  // namespace

void bindUploads(Napi::Object exports) {
  bind(exports, "startUpload", startUpload);
  bind(exports, "pushChunk", pushChunk);
  bind(exports, "readFromSocket", readFromSocket);
  bind(exports, "unreadFromSocket", unreadFromSocket);
  bind(exports, "endUpload", endUpload);
  bind(exports, "readVerdicts", readVerdicts);
  bind(exports, "releaseUpload", releaseUpload);
}

}  // namespace tidings
