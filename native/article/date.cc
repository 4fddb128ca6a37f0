// A date is read as a series of words, numbers, a time and an offset, in whatever order they come.
// The month must be named, except after a year of four digits, since 05/06/93 is two different days.
#include "article/date.h"

#include <array>
#include <chrono>

#include "article/ascii.h"

namespace tidings {
namespace {

constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                      "may",       "june",     "july",     "august",
                                                      "september", "october",  "november", "december"};

struct Zone {
  std::string_view name;
  int hours;
};
constexpr std::array<Zone, 8> kZones = {
    {{"est", -5}, {"edt", -4}, {"cst", -6}, {"cdt", -5}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}}};

int monthNamed(std::string_view word) {
  if (word.size() < 3) return 0;
  const char third = toLower(word[2]);
  for (size_t i = 0; i < kMonths.size(); ++i) {
    if (kMonths[i][2] == third && equalsIgnoringCase(word, kMonths[i].substr(0, word.size())))
      return static_cast<int>(i) + 1;
  }
  return 0;
}

bool isWordByte(char c) { return isLetter(c) || static_cast<uint8_t>(c) >= 128; }

struct Number {
  int value = 0;
  int digits = 0;
};

class DateReader {
 public:
  explicit DateReader(std::string_view text) : rest_(text) {}

  std::optional<int64_t> read() {
    while (!rest_.empty()) {
      if (!readItem()) return std::nullopt;
    }
    return result();
  }

 private:
  [[nodiscard]] char peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  [[nodiscard]] bool haveDay() const { return month_ > 0 && day_ >= 0 && year_ >= 0; }

  bool skip(char c) {
    if (peek() != c) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Number takeNumber() {
    Number number;
    for (const char c : rest_) {
      if (!isDigit(c)) break;
      if (++number.digits <= 9) number.value = (number.value * 10) + (c - '0');
    }
    rest_.remove_prefix(static_cast<size_t>(number.digits));
    return number;
  }

  bool readItem() {
    const char c = peek();
    if (isDigit(c)) return readNumeric();
    if (isWordByte(c)) return readWord();
    if (c == '(') return skipComment();
    if ((c == '+' || c == '-') && isDigit(peek(1)) && (haveDay() || (hour_ >= 0 && !inDashedDay())))
      return readOffset();
    rest_.remove_prefix(1);
    return isSpace(c) || c == ',' || c == '-' || c == '.' || c == '/' || (haveDay() && hour_ >= 0);
  }

  // The dash of "Nov-86" is no sign, even after a time.
  [[nodiscard]] bool inDashedDay() const { return rest_.data() == monthEnd_; }

  bool skipComment() {
    for (int depth = 0; !rest_.empty();) {
      const char c = peek();
      rest_.remove_prefix(c == '\\' && rest_.size() > 1 ? 2 : 1);
      if (c == '(') ++depth;
      if (c == ')' && --depth == 0) break;
    }
    return true;
  }

  bool readWord() {
    size_t length = 0;
    while (isWordByte(peek(length))) ++length;
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length);
    if (!haveDay() && hour_ < 0) return readWordOfDay(word);
    if (month_ == 0 && monthNamed(word) > 0) return readWordOfDay(word);
    if (hour_ >= 1 && hour_ <= 12 && (equalsIgnoringCase(word, "am") || equalsIgnoringCase(word, "pm"))) {
      hour_ = (hour_ % 12) + (toLower(word[0]) == 'p' ? 12 : 0);
    }
    if (numericOffset_ || word == "GMT") return true;
    for (const Zone& zone : kZones) {
      if (equalsIgnoringCase(word, zone.name)) offsetMinutes_ = zone.hours * 60;
    }
    return true;
  }

  // A month, or a weekday in any language. "Mar" is Tuesday in Spanish, so the last month named counts.
  bool readWordOfDay(std::string_view word) {
    const int month = monthNamed(word);
    if (month > 0) {
      month_ = month;
      monthEnd_ = rest_.data();
    }
    return true;
  }

  bool readNumeric() {
    const Number number = takeNumber();
    if (skipColon() || (haveDay() && hour_ < 0 && peek() == '.' && isDigit(peek(1)) && skip('.'))) {
      return readTime(number);
    }
    if (haveDay()) return readBareNumber(number);
    if (month_ == 0 && day_ < 0 && year_ < 0) {
      if (number.digits == 4 && (peek() == '-' || peek() == '/') && isDigit(peek(1))) return readIsoDay(number);
      if (number.digits == 8) return setIsoDay(number.value / 10000, number.value / 100 % 100, number.value % 100);
    }
    if (day_ < 0 && number.digits <= 2 && number.value <= 31) {
      day_ = number.value;
      return true;
    }
    if (year_ >= 0 || number.digits < 2 || number.digits > 4) return false;
    year_ = number.value;
    if (number.digits < 4) year_ += number.digits == 2 && year_ < 50 ? 2000 : 1900;
    return true;
  }

  // The obsolete syntax allows blanks around the colons of a time.
  bool skipColon() {
    size_t colon = 0;
    while (isBlank(peek(colon))) ++colon;
    if (peek(colon) != ':') return false;
    size_t digit = colon + 1;
    while (isBlank(peek(digit))) ++digit;
    if (!isDigit(peek(digit))) return false;
    rest_.remove_prefix(digit);
    return true;
  }

  bool readIsoDay(Number year) {
    const char separator = peek();
    skip(separator);
    const Number month = takeNumber();
    if (!skip(separator)) return false;
    return setIsoDay(year.value, month.value, takeNumber().value);
  }

  bool setIsoDay(int year, int month, int day) {
    year_ = year;
    month_ = month;
    day_ = day;
    return month >= 1 && month <= 12 && day <= 31;
  }

  // After the day, a number without colons is a time such as 1200; after that too, an unknown zone.
  bool readBareNumber(Number number) {
    if (hour_ >= 0) return true;
    if (number.digits == 3 || number.digits == 5 || number.digits > 6) return false;
    for (int digits = std::max(number.digits, 2); digits < 6; digits += 2) number.value *= 100;
    hour_ = number.value / 10000;
    minute_ = number.value / 100 % 100;
    second_ = number.value % 100;
    return true;
  }

  bool readTime(Number hour) {
    if (hour_ >= 0) return haveDay();
    hour_ = hour.value;
    minute_ = takeNumber().value;
    if (skipColon() || (isDigit(peek(1)) && skip('.'))) second_ = takeNumber().value;
    if (isDigit(peek(1)) && (skip('.') || skip(','))) takeNumber();
    return true;
  }

  // +0200, +02, +2 and +02:00. An offset that no place has is an unknown zone, and so UTC.
  bool readOffset() {
    const int sign = peek() == '-' ? -1 : 1;
    rest_.remove_prefix(1);
    const Number number = takeNumber();
    int hours = number.digits <= 2 ? number.value : number.value / 100;
    int minutes = number.digits <= 2 ? 0 : number.value % 100;
    if (skipColon()) minutes = takeNumber().value;
    if (hours > 99 || minutes > 59) hours = minutes = 0;
    if (!numericOffset_) offsetMinutes_ = sign * ((hours * 60) + minutes);
    numericOffset_ = true;
    return true;
  }

  [[nodiscard]] std::optional<int64_t> result() const {
    if (!haveDay() || year_ < 1900 || minute_ > 59 || second_ > 60) return std::nullopt;
    if (hour_ > 24 || (hour_ == 24 && minute_ + second_ > 0)) return std::nullopt;
    const auto day = std::chrono::year(year_) / month_ / day_;
    if (!day.ok()) return std::nullopt;
    const int64_t days = std::chrono::sys_days(day).time_since_epoch().count();
    const int64_t minutes = (std::max(hour_, 0) * 60) + minute_ - offsetMinutes_;
    return (days * kSecondsPerDay) + (minutes * 60) + second_;
  }

  std::string_view rest_;
  const char* monthEnd_ = nullptr;
  int year_ = -1;
  int month_ = 0;
  int day_ = -1;
  int hour_ = -1;
  int minute_ = 0;
  int second_ = 0;
  int offsetMinutes_ = 0;
  bool numericOffset_ = false;
};

}  // namespace

std::optional<int64_t> parseDate(std::string_view text) { return DateReader(text).read(); }

}  // namespace tidings
