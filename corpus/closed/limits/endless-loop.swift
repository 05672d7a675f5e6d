// Never ends, and needs no memory.
var state: UInt = 1
while state != 0 { state = state &* 2 | 1 }
