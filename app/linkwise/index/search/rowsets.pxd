from linkwise.arrays.native cimport U64s, f32, i32, i64, u64

cimport cython

cdef extern from * nogil:
    i32 bit_count "__builtin_popcountll" (u64 bits)
    i32 lowest_bit "__builtin_ctzll" (u64 bits)

ctypedef struct Block:
    u64 bits
    i32 number
    i32 first
    f32 most

ctypedef struct Member:
    f32 value
    i32 tag

@cython.final
cdef class RowSet:
    cdef readonly i64 count, size
    cdef i64 span, block_count
    cdef i32 *places
    cdef Block *blocks
    cdef Member *members

    cdef i32 open(self, i64 number, u64 bits) except -1 nogil
    cdef void add(self, f32 value, i32 tag) noexcept nogil
    cdef Member *find(self, i64 row) noexcept nogil

cdef i64 first_from(U64s ascending, u64 value) except -1 nogil
