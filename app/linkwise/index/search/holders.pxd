from linkwise.arrays.native cimport f32, f64, i32, i64
from linkwise.index.search.rowsets cimport RowSet

cimport cython

# One word of the vocabulary that stands for the query's
ctypedef struct Listed:
    i64 number  # of its first posting, among those that were read
    i64 first  # that posting, in its lists
    i32 source  # the place of those lists
    i32 word
    i32 weight  # in thousandths; 0 if no visible document holds it

@cython.final
cdef class Holders:
    cdef RowSet rows, titles
    cdef list sources
    cdef Listed *words
    cdef i32 *earlier
    cdef i64 word_count, count, passages, size
    cdef f32 weakest
    cdef f64 total_share
    cdef bint is_code

    cdef Listed *word_of(self, i64 number) noexcept
    cdef bint has_more_than_a_stem(self, str written) except -1
    cdef bint is_constant(self) except -1
