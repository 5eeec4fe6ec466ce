"""The names of `linkwise/arrays/arena.pxd`, as mypy should read them."""

from linkwise.arrays.arena import zero_f32s as zero_f32s
from linkwise.arrays.arena import zero_i32s as zero_i32s
from linkwise.arrays.arena import zero_i64s as zero_i64s
from linkwise.arrays.arena import zero_u8s as zero_u8s
from linkwise.arrays.arena import zero_u64s as zero_u64s
