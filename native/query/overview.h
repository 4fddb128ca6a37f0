// An article's overview (RFC 3977 section 8.3) without its number: eight fields with tabs between.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tidings {

void appendOverview(std::string& to, std::string_view article);

// The place of a header or a metadata item among the fields, if it is one of them.
std::optional<size_t> overviewPlaceOf(std::string_view name);
std::string_view overviewField(std::string_view overview, size_t place);

// A header's value as a list shows it: unfolded, with a space for each byte that a line of a list cannot hold.
void appendUnfolded(std::string& to, std::string_view value);

}  // namespace tidings
