#include "src/table/csv/number.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

namespace fovea {
namespace {

std::optional<double> FromChars(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view ConsumeDigits(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; });
  const std::string_view digits(text.begin(), end);
  text.remove_prefix(digits.size());
  return digits;
}

bool ConsumeThousandsMark(std::string_view& text, std::string_view usual) {
  // Also a space, an apostrophe, and their typographic forms.
  constexpr std::string_view kOthers[] = {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
  return Consume(text, usual) || std::ranges::any_of(kOthers, [&](auto mark) { return Consume(text, mark); });
}

std::optional<double> ReadWith(std::string_view text, std::string_view decimal_mark, std::string_view thousands_mark) {
  std::string plain;
  if (!Consume(text, "+") && (Consume(text, "-") || Consume(text, "\u2212"))) plain = "-";
  const std::string_view lead = ConsumeDigits(text);
  plain += lead;
  while (ConsumeThousandsMark(text, thousands_mark)) {
    const std::string_view group = ConsumeDigits(text);
    if (lead.empty() || lead.size() > 3 || lead.starts_with('0') || group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (Consume(text, decimal_mark)) plain.append(".").append(ConsumeDigits(text));
  if (!text.empty() && text.front() != 'e' && text.front() != 'E') return std::nullopt;
  return FromChars(plain.append(text));
}

}  // namespace

NumberReadings ReadNumber(std::string_view cell) { return {ReadWith(cell, ".", ","), ReadWith(cell, ",", ".")}; }

std::optional<double> ReadPlainNumber(std::string_view cell) {
  const bool may_be_thousands = cell.size() >= 5 && cell[cell.size() - 4] == '.';
  return may_be_thousands ? std::nullopt : FromChars(cell);
}

bool IsMissingValue(std::string_view cell) {
  constexpr std::string_view kMarks[] = {"", ".", "-", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none"};
  return std::ranges::any_of(kMarks, [&](std::string_view mark) {
    return std::ranges::equal(cell, mark, {}, [](unsigned char c) { return std::tolower(c); });
  });
}

}  // namespace fovea
