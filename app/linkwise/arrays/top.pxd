from linkwise.arrays.native cimport f32, i32, i64

cimport cython

ctypedef struct Entry:
    f32 score
    i32 rank  # of equal scores, the lower is better
    i32 item

@cython.final
cdef class Top:
    cdef Entry *entries
    cdef i64 count, size
    cdef f32 least

    cdef void offer(self, f32 score, i32 rank, i32 item) noexcept nogil
    cdef void sort(self) noexcept nogil
    cdef void _heapify(self) noexcept nogil
    cdef void _sink(self, i64 place, Entry entry, i64 size) noexcept nogil
    cdef inline bint _is_worse(self, Entry *one, Entry *other) noexcept nogil
