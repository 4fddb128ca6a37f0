#include "addon/binding.h"

#include "addon/running_site.h"
#include "system/stopping.h"
#include "system/system_crypt.h"

namespace tidings {
namespace {

class Job final : public Napi::AsyncWorker {
 public:
  Job(Napi::Env env, Task task) : AsyncWorker(env, "tidings"), task_(std::move(task)) {}

 protected:
  void Execute() override { task_.run(); }
  void OnOK() override { task_.finish(); }

 private:
  Task task_;
};

Napi::Object bindAll(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new AddonState);
  Functions functions(exports);
  SiteMethods site(env, "Site");
  bindSite(functions, site);
  for (const auto bind :
       {bindSiteArticles, bindSiteExpire, bindSiteFeeds, bindSiteGroups, bindSitePolicy, bindSiteReaders})
    bind(site);
  for (const auto bind : {bindUpload, bindOutgoingBatch, bindTransfer, bindInnMove}) bind(env, site);
  for (const auto bind : {bindNntpConnection, bindDataFolder, bindFormats}) bind(env, functions);
  bindAccess(env, functions, site);
  bindLongArticle(env);
  bindScriptChannel(env, functions);
  bindObjectChannel(env, functions);
  bindSiteCopy(functions, site);
  bindSiteRemovals(site);
  bindSiteSearch(site);
  bindTrials(functions);
  functions.sync("stopLongWork", [] { serverIsStopping = true; });
  functions.async(
      "crypt", [](const std::string& password, const std::string& setting) { return systemCrypt(password, setting); });
  return exports;
}

}  // namespace

Napi::Value runOn(Where where, Napi::Env env, std::function<Answer()> work) {
  if (where == Where::loop) return work()(env);
  if (where == Where::workers) return env.GetInstanceData<AddonState>()->workers->run(env, std::move(work));
  const Napi::Promise::Deferred deferred(env);
  (new Job(env, {deferred, std::move(work)}))->Queue();  // it deletes itself
  return deferred.Promise();
}

void addFunction(Napi::Object to, const char* name, std::function<Napi::Value(Call)> body) {
  const auto guarded = [body = std::move(body)](Call call) {
    try {
      return body(call);
    } catch (...) {
      throw Napi::Error(call.Env(), errorOf(call.Env(), std::current_exception()));
    }
  };
  to.Set(name, Napi::Function::New(to.Env(), guarded, name));
}

NODE_API_MODULE(tidings, bindAll)

}  // namespace tidings
