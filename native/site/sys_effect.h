// What two versions of sys do differently, found by routing the same things through both.
#pragma once

#include "site/policy.h"

namespace tidings {

// How a group stands for an article that names only it.
enum class Standing : uint8_t { refused, unmoderated, moderated };

// A group that is removed or excluded, or is an alias of an excluded one, is refused.
Standing standingOf(const Groups& groups, uint32_t id);

// The sites that would be fed an ordinary article of that group alone: one without a Distribution, and within any
// limit of size or hops. Good until the router's next article.
ConstBits sitesFed(Router& router, uint32_t group, Standing standing);

// These two fill in `review.sites`, which is by site id.
void compareOnGroups(Router& before, Router& after, const Definitions& groups, std::span<const Standing> standings,
                     Review& review);
// The latest articles show what groups alone cannot: cross-posts, distributions, paths and sizes.
void compareOnArticles(Router& before, Router& after, Store& store, Review& review);

}  // namespace tidings
