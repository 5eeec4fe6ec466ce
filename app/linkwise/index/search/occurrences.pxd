from linkwise.arrays.native cimport I32s, OutF32s, OutI64s, i32, i64
from linkwise.index.search.columns cimport Pages, Scope
from linkwise.index.search.holders cimport Holders

cimport cython

# The positions in one document of one word that stands for a query's. It is never empty.
ctypedef struct Run:
    const i32 *positions
    i32 count
    i32 word  # the place of the query's
    i32 span
    i32 weight  # in thousandths

@cython.final
cdef class Occurrences:
    cdef Scope scope
    cdef I32s rows
    cdef OutF32s weights
    cdef OutI64s offsets
    cdef Run *runs
    cdef i64 _count, _room
    cdef list _holders

    cdef Pages pages(self, i64 document)
    cdef i32 number(self, i64 document) except? -1
    cdef i32 _collect(self, i32 word, Holders holders, i32 row) except -1
    cdef Run *_new_run(self) except NULL
