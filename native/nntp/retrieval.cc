#include "nntp/retrieval.h"

#include "article/headers.h"
#include "query/lookup.h"
#include "wire/framing.h"

namespace tidings {
namespace {

uint64_t numberAt(Store& store, const Place& place) {
  if (!place.id.empty() || place.step == 0) return place.number;
  return store.read([&place](const ReadView& view) -> uint64_t {
    const auto id = view.groups().findActive(place.group);
    if (!id) return 0;
    const GroupIndex& index = view.groups()[*id].articles;
    const std::vector<uint64_t> near = place.step > 0 ? index.from(place.number + 1, 1) : index.before(place.number, 1);
    return near.empty() ? 0 : near.front();
  });
}

}  // namespace

std::optional<Retrieved> retrieve(Store& store, const Place& place, const Column& column) {
  const uint64_t number = numberAt(store, place);
  const Fetched fetched = place.id.empty() ? fetchArticle(store, place.group, number) : fetchArticle(store, place.id);
  if (fetched.status != Fetched::Status::found || number > kHighestOnWire) return std::nullopt;
  Retrieved found{number, std::string(findMessageId(fetched.bytes)), {}};
  const auto [head, body] = splitArticle(fetched.bytes);
  const bool whole = column.field == ":article";
  if (whole || column.field == ":head") appendStuffed(found.lines, head);
  if (whole) found.lines += "\r\n";
  if (whole || column.field == ":body") appendStuffed(found.lines, body);
  if (!whole && column.field != ":head" && column.field != ":body" && !column.field.empty())
    found.lines = lineOf(number, fetched.bytes, column);
  return found;
}

}  // namespace tidings
