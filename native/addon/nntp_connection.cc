// The classes NntpConnection, TlsContext and SharedFeedQueue.
#include <fcntl.h>

#include <condition_variable>
#include <system_error>
#include <thread>

#include "addon/binding.h"
#include "addon/inn_move.h"
#include "addon/running_site.h"
#include "nntp/fetcher.h"
#include "nntp/listing.h"
#include "nntp/newsreader.h"
#include "nntp/post_sender.h"
#include "nntp/receiver.h"
#include "nntp/sender.h"

namespace tidings {

static void convert(const Napi::Value& value, GroupForm& form) {
  convertName(value, form, {"active", "counts", "times"});
}

static void convert(const Napi::Value& value, TlsTrust& trust) {
  Fields(value).read("authorities", trust.authorities).read("systemStore", trust.systemStore);
}

static void convert(const Napi::Value& value, TlsOptions& options) {
  Fields given(value);
  given.read("cert", options.cert)
      .read("key", options.key)
      .read("ciphers", options.ciphers)
      .read("suites", options.suites);
  given.read("oldestVersion", options.oldestVersion).read("newestVersion", options.newestVersion);
  given.read("trust", options.trust);
}

namespace {

// A socket and the thread that works it. JavaScript gives it one task at a time, and each may block.
class NntpConnection {
 public:
  NntpConnection(Napi::Env env, int socket, Wire::Duration patience)
      : wire(socket, patience), thread_([this] { run(); }) {
    loop_ = Napi::ThreadSafeFunction::New(env, Napi::Function(), "nntp", 0, 1);
  }

  NntpConnection(const NntpConnection&) = delete;
  NntpConnection& operator=(const NntpConnection&) = delete;

  ~NntpConnection() {
    {
      const std::scoped_lock lock(mutex_);
      ending_ = true;
      if (!tasks_.empty()) wire.abort();
    }
    changed_.notify_one();
    thread_.join();
    loop_.Release();
  }

  Napi::Value later(Napi::Env env, std::function<Answer()> work) {
    const auto task = std::make_shared<Task>(Task{Napi::Promise::Deferred(env), std::move(work)});
    {
      const std::scoped_lock lock(mutex_);
      tasks_.push_back(task);
    }
    changed_.notify_one();
    return task->deferred.Promise();
  }

  Wire wire;
  const uint32_t number = ++lastNumber;
  ReaderPlace place;
  std::atomic<bool> recalled = false;
  std::weak_ptr<RunningSite> claimsAt;  // set by a task that may have claimed IDs there

 private:
  static inline std::atomic<uint32_t> lastNumber = 0;

  void run() {
    for (std::unique_lock lock(mutex_);;) {
      changed_.wait(lock, [this] { return ending_ || !tasks_.empty(); });
      if (tasks_.empty()) return;
      const std::shared_ptr<Task> task = tasks_.front();
      lock.unlock();
      task->run();
      lock.lock();
      tasks_.pop_front();
      loop_.NonBlockingCall([task](Napi::Env env, Napi::Function /*none*/) {
        if (env != nullptr) task->finish();
      });
    }
  }

  Napi::ThreadSafeFunction loop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Task>> tasks_;
  bool ending_ = false;
  std::thread thread_;
};

// Works on a copy of the descriptor.
std::shared_ptr<NntpConnection> openConnection(Napi::Env env, int descriptor, Wire::Duration patience) {
  const int socket = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (socket < 0) throw TryLater("cannot take a connection: " + std::generic_category().message(errno));
  try {
    return std::make_shared<NntpConnection>(env, socket, patience);
  } catch (const std::system_error& error) {
    throw TryLater(std::string("cannot take a connection: ") + error.what());
  }
}

void writeSlice(Json& json, const WorkSlice& slice, std::initializer_list<Stage> stages) {
  constexpr std::array<std::string_view, 4> kCauses = {"failed", "closed", "stopping", "unknown-command"};
  json.key("counts").object([&] {
    writeVerdicts(json, slice.verdicts);
    json.field("taken", slice.taken).field("rejected", slice.rejected);
    json.field("declined", slice.declined).field("deferred", slice.deferred);
  });
  writeStages(json.field("bytes", slice.bytes).field("pathName", slice.pathName), slice.watch, stages);
  if (slice.ended.empty()) return;
  json.key("ended").object(
      [&] { json.field("code", kCauses.at(static_cast<size_t>(slice.cause))).field("message", slice.ended); });
}

void writeIntake(Json& json, const WorkSlice& slice) {
  writeSlice(json, slice, {Stage::input, Stage::parse, Stage::route, Stage::write, Stage::sync});
}

Json jsonOf(const PullSlice& slice) {
  return jsonObject([&](Json& json) {
    writeIntake(json, slice);
    json.field("lastFetched", slice.lastFetched).field("brokeAt", slice.brokeAt);
    json.objects("passedOver", slice.passedOver,
                 [&json](const auto& one) { json.field("number", one.number).field("reply", one.reply); });
  });
}

void bindTransport(Methods<NntpConnection>& methods) {
  using Context = const std::shared_ptr<TlsContext>&;
  methods.async("startTls", [](NntpConnection& connection, Context context, uint32_t ms) {
    connection.place = {};
    connection.wire.startTls(*context, Wire::Duration(ms));
  });
  methods.async("connectTls", [](NntpConnection& connection, Context context, uint32_t ms, const std::string& name) {
    try {
      return WithBytes{jsonObject([](Json& /*none*/) {}), "certificate",
                       connection.wire.startTls(*context, Wire::Duration(ms), name)};
    } catch (const TlsFailure& failure) {
      const auto describe = [&failure](Json& json) {
        json.key("failure").object([&] { json.field("code", failure.code).field("message", failure.what()); });
      };
      return WithBytes{jsonObject(describe), "certificate", ""};
    }
  });
  methods.async("startDeflate", [](NntpConnection& connection, uint64_t freeBytes, InRange<1, 1'000'000'000> ratio) {
    connection.wire.startDeflate({freeBytes, ratio.value});
  });
}

void bindLines(Methods<NntpConnection>& methods) {
  methods.sync("silentMs", [](NntpConnection& connection) { return connection.wire.silence().count(); });
  methods.async("readLine", [](NntpConnection& connection, bool take) {
    std::string text(connection.wire.awaitLine());
    if (take) connection.wire.in.dropLine();
    return text;
  });
  methods.async("skipLine", [](NntpConnection& connection) { return connection.wire.skipLine(); });
  methods.async("readBlock", [](NntpConnection& connection, uint64_t limit, bool bareEnds) {
    if (bareEnds) connection.wire.in.allowBareEnds();
    const Inbox::Block block = connection.wire.awaitBlock(limit);
    return block.size > block.bytes.size() ? std::nullopt : std::optional(std::string(block.bytes));
  });
  methods.async("write", [](NntpConnection& connection, const std::string& bytes) {
    connection.wire.out += bytes;
    connection.wire.send(0);
  });
  methods.async("finish", [](NntpConnection& connection, const std::string& bytes) {
    if (const auto site = connection.claimsAt.lock()) site->intake.claims().releaseAll(connection.number);
    connection.wire.out += bytes;
    connection.wire.finish();
  });
  methods.sync("interrupt", [](NntpConnection& connection, bool writingToo) {
    writingToo ? connection.wire.abort() : connection.wire.stopReading();
  });
}

void bindReading(Methods<NntpConnection>& methods) {
  using SiteHandle = const std::shared_ptr<RunningSite>&;
  using Text = const std::string&;
  methods.async("serveReader", [](NntpConnection& connection, SiteHandle site, GrantHandle grant) {
    serveReader(site->store, site->overviews, connection.wire, connection.place, connection.recalled, *grant,
                site->settings.live().site);
  });
  methods.sync("recall", [](NntpConnection& connection) { connection.recalled = true; });
  methods.async("sendActive", [](NntpConnection& connection, SiteHandle site, GrantHandle grant, Text status,
                                 Text wildmat, GroupForm form, int64_t since) {
    ReaderReply::send(connection.wire, [&](ReaderReply& reply) {
      reply.begin(status);
      sendActive(reply, site->store, *grant, wildmat, form, since);
    });
  });
  methods.async("sendNewIds", [](NntpConnection& connection, SiteHandle site, GrantHandle grant, Text status,
                                 Text wildmat, int64_t since) {
    ReaderReply::send(connection.wire, [&](ReaderReply& reply) {
      reply.begin(status);
      sendNewIds(reply, site->store, *grant, wildmat, since);
    });
  });
  methods.async("sendDescriptions",
                [](NntpConnection& connection, GrantHandle grant, Text status, Text wildmat, std::span<char> file) {
                  ReaderReply::send(connection.wire, [&](ReaderReply& reply) {
                    reply.begin(status);
                    sendDescriptions(reply, *grant, {file.data(), file.size()}, wildmat);
                  });
                });
}

void bindTransit(Methods<NntpConnection>& methods) {
  using SiteHandle = const std::shared_ptr<RunningSite>&;
  using QueueHandle = const std::shared_ptr<SharedFeedQueue>&;
  methods.async("receive", [](NntpConnection& connection, SiteHandle site, const Origin& origin) {
    connection.claimsAt = site;
    const WorkSlice slice = receive(site->store, site->intake, connection.wire, origin, connection.number);
    return jsonObject([&](Json& json) { writeIntake(json, slice); });
  });
  methods.async("fetchListed",
                [](NntpConnection& connection, SiteHandle site, const Origin& origin, const std::string& listing) {
                  return jsonOf(fetchListed(site->store, site->intake, connection.wire, origin, listing));
                });
  methods.async("fetchFromInn", [](NntpConnection& connection, const std::shared_ptr<InnMove>& move) {
    return move->moveArticles(*innReaderSource(connection.wire, move->site->settings.limits));
  });
  methods.async("push", [](NntpConnection& connection, SiteHandle site, QueueHandle queue, bool streaming) {
    const WorkSlice slice = push(site->store, site->events.remarks, connection.wire, *queue, streaming);
    return jsonObject([&](Json& json) { writeSlice(json, slice, {Stage::route, Stage::read, Stage::write}); });
  });
  methods.async("sendPosts", [](NntpConnection& connection, SiteHandle site, QueueHandle queue) {
    const PostSlice slice = sendPosts(site->store, site->events.remarks, connection.wire, *queue);
    return jsonObject([&](Json& json) {
      writeSlice(json, slice, {Stage::route, Stage::write});
      json.objects("answers", slice.answers,
                   [&json](const Reply& one) { json.field("id", one.id).field("reply", one.text); });
    });
  });
  methods.async("sendPost", [](NntpConnection& connection, const std::string& article) {
    const Reply reply = sendPost(connection.wire, article);
    return jsonObject(
        [&](Json& json) { json.field("reply", reply.text).field("later", reply.kind == Reply::Kind::deferred); });
  });
  methods.async("awaitOffers", [](NntpConnection& connection, SiteHandle site, QueueHandle queue) {
    return awaitOffers(site->store, connection.wire, *queue);
  });
}

}  // namespace

void bindNntpConnection(Napi::Env env, Functions& functions) {
  functions.sync("openConnection", [](int descriptor, uint64_t patienceMs) -> Answer {
    return [=](Napi::Env loop) { return answerOf(openConnection(loop, descriptor, Wire::Duration(patienceMs)))(loop); };
  });
  Methods<NntpConnection> methods(env, "NntpConnection");
  bindTransport(methods);
  bindLines(methods);
  bindReading(methods);
  bindTransit(methods);
  functions.sync("readerCommands",
                 [] { return jsonObject([](Json& json) { json.values("verbs", kReaderCommands); }); });

  functions.sync("openTlsContext", [](const TlsOptions& options) { return std::make_shared<TlsContext>(options); });
  const Methods<TlsContext> ofContext(env, "TlsContext");

  functions.sync("openFeedQueue", [](const std::string& site) { return std::make_shared<SharedFeedQueue>(site); });
  Methods<SharedFeedQueue> ofQueue(env, "SharedFeedQueue");
  ofQueue.async("retryNow", [](SharedFeedQueue& queue) { queue.retryNow(); });
  ofQueue.async("backlog", [](SharedFeedQueue& queue) {
    return jsonObject([backlog = queue.backlog()](Json& json) {
      json.field("deferred", backlog.deferred).field("lastDeferral", backlog.lastDeferral);
      json.field("parked", backlog.parked).objects("firstParked", backlog.firstParked, [&json](const auto& one) {
        json.field("id", one.id).field("reply", one.reply);
      });
    });
  });
  ofQueue.async("standingOf", [](SharedFeedQueue& queue, uint64_t sequence) {
    constexpr std::array<std::string_view, 3> kNames = {"in-line", "deferred", "parked"};
    return Json().value(kNames.at(static_cast<size_t>(queue.standingOf(sequence))));
  });
}

}  // namespace tidings
