from linkwise.arrays.native cimport F32s, I8s, I32s, I64s, U8s, U64s, f32, i32, i64, u64

cimport cython

@cython.final
cdef class Lists:
    cdef readonly object postings, vocabulary
    cdef bint is_text, is_phrase
    cdef i32 segment
    cdef I64s offsets, position_offsets, source_offsets
    cdef I32s documents, positions, lengths, title_lengths, rows, sources, by_key
    cdef U8s title_counts, passage_counts, constants, fields
    cdef I8s spans
    cdef F32s frequencies, namings
    cdef U64s keys

@cython.final
cdef class Pages:
    cdef object passages, headings, starts
    cdef I64s token_offsets, span_offsets, passage_offsets, heading_offsets
    cdef I32s tokens, title_lengths, spans, firsts, heading_ends, sections
    cdef F32s word_counts

@cython.final
cdef class Scope:
    cdef object index, census, token
    cdef list lists, pages, main_languages
    cdef tuple languages
    cdef i64 count, span
    cdef u64 unsearched
    cdef bint is_whole_base
    cdef U8s visible
    cdef I8s text_segments, label_segments
    cdef I32s text_numbers, resolved, id_ranks, link_sources, form_lengths, form_terms
    cdef I64s link_offsets
