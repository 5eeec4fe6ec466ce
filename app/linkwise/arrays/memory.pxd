cdef extern from * nogil:
    # Asks for an address ahead of its use. It reads nothing, so any address will do.
    void prefetch "__builtin_prefetch" (const void *address)
