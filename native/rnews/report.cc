#include "rnews/report.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>

#include "rnews/json_value.h"
#include "system/errors.h"

namespace tidings::rnews {
namespace {

using Kind = JsonValue::Kind;

constexpr size_t kRejectionsShown = 10;

// Other people's text may hold line ends and escape sequences, which must not reach a terminal or a log as such.
std::string printableLine(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string line;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const size_t length = std::min<size_t>(std::max(1, std::countl_one(lead)), text.size());
    uint32_t code = lead & (0x7fU >> std::countl_one(lead));
    for (const char byte : text.substr(1, length - 1)) code = (code << 6) | (static_cast<uint32_t>(byte) & 0x3f);
    if (code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
        (code >= 0x2066 && code <= 0x2069)) {
      line += "\\u";
      for (int shift = 12; shift >= 0; shift -= 4) line += kHex[(code >> shift) & 0xf];
    } else {
      line += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return line + '\n';
}

uint64_t countOf(const JsonValue& value) { return std::strtoull(value.text.c_str(), nullptr, 10); }

uint64_t countAt(const JsonValue& object, std::string_view key) { return countOf(object.at(key, Kind::kNumber)); }

std::string withCommas(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string counted(uint64_t count, const char* noun) {
  return withCommas(count) + ' ' + noun + (count == 1 ? "" : "s");
}

std::string summaryOf(const JsonValue& receipt) {
  const std::string& real = receipt.at("timing", Kind::kObject).at("real", Kind::kNumber).text;
  std::array<char, 32> seconds{};
  (void)std::snprintf(seconds.data(), seconds.size(), "%.3f", std::strtod(real.c_str(), nullptr));
  std::string line =
      "standard input: " + counted(countAt(receipt, "offered"), "article") + " in " + seconds.data() + " s: ";
  line += withCommas(countAt(receipt, "accepted")) + " accepted, " + withCommas(countAt(receipt, "duplicate")) +
          " duplicate, " + withCommas(countAt(receipt, "rejected")) + " rejected";
  std::string why;
  for (const JsonValue& reason : receipt.at("reasons", Kind::kObject).items)
    why += (why.empty() ? "" : ", ") + withCommas(countOf(reason)) + ' ' + reason.name;
  if (!why.empty()) line += " (" + why + ')';
  if (const uint64_t damaged = countAt(receipt, "damaged")) line += "; " + counted(damaged, "damaged place");
  return printableLine(line);
}

std::string rejectionOf(const JsonValue& entry) {
  std::string line = "  " + entry.at("verdict", Kind::kString).text + ' ' + entry.at("id", Kind::kString).text;
  if (const std::string* detail = entry.findString("detail")) line += ' ' + *detail;
  line.erase(line.find_last_not_of(" \t\n\v\f\r") + 1);
  return printableLine(line);
}

std::string damageOf(const JsonValue& place) {
  const std::string* id = place.findString("id");
  return printableLine("standard input: at byte " + place.at("offset", Kind::kNumber).text +
                       (id != nullptr && !id->empty() ? ", " + *id : "") + ": " +
                       place.at("cause", Kind::kString).text);
}

Report receiptReport(const JsonValue& receipt) {
  Report report{countAt(receipt, "damaged") > 0 ? Exit::kFailed : Exit::kDone, summaryOf(receipt), ""};
  const std::vector<JsonValue>& verdicts = receipt.at("verdicts", Kind::kArray).items;
  const size_t listed = std::min(verdicts.size(), kRejectionsShown);
  for (size_t i = 0; i < listed; ++i) report.output += rejectionOf(verdicts[i]);
  if (const uint64_t rejected = countAt(receipt, "rejected"); rejected > listed)
    report.output += "  and " + withCommas(rejected - listed) + " more; \"tidings log\" lists them\n";
  for (const JsonValue& place : receipt.at("damage", Kind::kArray).items) report.messages += damageOf(place);
  return report;
}

Exit exitForStatus(int status) {
  if (std::ranges::count(std::array{408, 429, 502, 503, 504}, status) > 0) return Exit::kTryLater;
  return std::ranges::count(std::array{400, 401, 403, 409}, status) > 0 ? Exit::kUsage : Exit::kFailed;
}

std::string causeOf(const Response& refusal) {
  try {
    return JsonValue::parse(refusal.body).at("detail", Kind::kString).text;
  } catch (const BadData&) {
    return "the server answered " + refusal.statusLine;
  }
}

}  // namespace

Report reportOf(const Response& response) {
  if (response.status == 200 || response.status == 422) return receiptReport(JsonValue::parse(response.body));
  return reportOf(CommandError(exitForStatus(response.status), causeOf(response)));
}

Report reportOf(const CommandError& error) {
  return {error.exit, "", printableLine(std::string("tidings: standard input: ") + error.what())};
}

}  // namespace tidings::rnews
