#pragma once

#include <xxhash.h>

#ifdef __x86_64__
// Turns the XXH3 calls into ones that use the machine's widest vectors.
#include <xxh_x86dispatch.h>
#endif
