// How much of the heap is in use, whichever allocator the tests run with.
#pragma once

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C" size_t __sanitizer_get_current_allocated_bytes();
inline size_t heapBytes() { return __sanitizer_get_current_allocated_bytes(); }
#elif defined(__APPLE__)
#include <malloc/malloc.h>
inline size_t heapBytes() { return mstats().bytes_used; }
#else
#include <malloc.h>
inline size_t heapBytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }
#endif
