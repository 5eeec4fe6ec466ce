from linkwise.arrays.native cimport f64, i32, i64

cimport cython

# As typed; two words that a hyphen joins; a pair of characters.
cdef enum:
    WORD
    JOINED
    BIGRAM

@cython.final
cdef class Sought:
    cdef readonly str token, word
    cdef readonly i64 start, end
    cdef readonly i32 kind
    cdef readonly f64 weight
    cdef readonly tuple parts, alternatives
    cdef readonly bint is_code, is_in_code, may_be_misspelt, is_unfinished
