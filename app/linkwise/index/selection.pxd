from linkwise.arrays.native cimport OutU8s, i64

cimport cython

@cython.final
cdef class Selection:
    cdef readonly bint is_filtered
    cdef readonly dict cache
    cdef Selection _scope
    cdef OutU8s _bits
    cdef i64 _size, _count
    cdef object _mask, _rows

    cdef bint admits(self, i64 row) except -1
