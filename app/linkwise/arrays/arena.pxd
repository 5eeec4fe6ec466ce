from linkwise.arrays.native cimport OutF32s, OutI32s, OutI64s, OutU8s, OutU64s, i64

cdef OutU8s zero_u8s(i64 count)
cdef OutI32s zero_i32s(i64 count)
cdef OutI64s zero_i64s(i64 count)
cdef OutU64s zero_u64s(i64 count)
cdef OutF32s zero_f32s(i64 count)
