// The bulk work of an NNTP connection, on its own thread.
#include "addon/nntp_connection.h"
#include "nntp/fetcher.h"
#include "nntp/receiver.h"
#include "nntp/sender.h"

namespace tidings {
namespace {

Json jsonOf(const Spell& spell, std::initializer_list<Stage> stages) {
  return jsonObject([&](Json& json) {
    json.key("counts").object([&] {
      for (size_t i = 0; i < kVerdictNames.size(); ++i) json.field(kVerdictNames.at(i), spell.verdicts.at(i));
      json.field("taken", spell.taken).field("rejected", spell.rejected);
      json.field("declined", spell.declined).field("deferred", spell.deferred);
    });
    json.field("bytes", spell.bytes).field("pathName", spell.pathName).field("ended", spell.ended);
    writeStages(json, spell.watch, stages);
  });
}

Json jsonOfIntake(const Spell& spell) {
  return jsonOf(spell, {Stage::input, Stage::parse, Stage::route, Stage::write, Stage::sync});
}

Napi::Value receiveArticles(Call call) {
  return withLine(call, [relay = unwrap<Relay>(call[1]), origin = originOf(call[2]),
                         connection = static_cast<uint32_t>(numberOf(call[3]))](Line& line) {
    line.claimant = relay;
    return jsonOfIntake(receive(*relay, line.wire, origin, connection));
  });
}

Napi::Value fetchArticles(Call call) {
  return withLine(call, [relay = unwrap<Relay>(call[1]), origin = originOf(call[2]), listing = textOf(call[3])](
                            Line& line) { return jsonOfIntake(fetchListed(*relay, line.wire, origin, listing)); });
}

Napi::Value pushArticles(Call call) {
  return withLine(call, [relay = unwrap<Relay>(call[1]), offers = unwrap<Offers>(call[2]),
                         streaming = call[3].ToBoolean().Value()](Line& line) {
    return jsonOf(push(*relay, line.wire, *offers, streaming), {Stage::route, Stage::read, Stage::write});
  });
}

Napi::Value waitForOffers(Call call) {
  return withLine(call, [relay = unwrap<Relay>(call[1]), offers = unwrap<Offers>(call[2])](Line& line) {
    return Json().value(awaitOffers(*relay, line.wire, *offers));
  });
}

Napi::Value openOffers(Call call) { return wrap(call.Env(), std::make_shared<Offers>(textOf(call[0]))); }

Napi::Value retryOffers(Call call) {
  return later(call.Env(), [offers = unwrap<Offers>(call[0])]() -> Answer {
    offers->retryNow();
    return jsonNull();
  });
}

Napi::Value parkedOffers(Call call) {
  return later(call.Env(), [offers = unwrap<Offers>(call[0])]() -> Answer {
    return jsonObject([parked = offers->parked()](Json& json) {
      json.field("count", parked.first).objects("first", parked.second, [&json](const Offers::Parked& one) {
        json.field("id", one.id).field("reply", one.reply);
      });
    });
  });
}

}  // namespace

void bindTransit(Napi::Object exports) {
  bind(exports, "receive", receiveArticles);
  bind(exports, "fetchListed", fetchArticles);
  bind(exports, "push", pushArticles);
  bind(exports, "awaitOffers", waitForOffers);
  bind(exports, "openOffers", openOffers);
  bind(exports, "retryOffers", retryOffers);
  bind(exports, "parkedOffers", parkedOffers);
}

}  // namespace tidings
