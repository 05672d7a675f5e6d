// Integers of every width: overflow, shifts, conversions, radixes and option sets.
@inline(never) func id<T>(_ value: T) -> T { value }
func checksum<T: FixedWidthInteger>(_: T.Type) -> T {
  var state: T = 17
  for round in 1...9 { state = (state &* 31 &+ T(truncatingIfNeeded: round * 1_000_003)) ^ (state >> 3) }
  return state
}
struct Access: OptionSet { let rawValue: UInt8; static let read = Access(rawValue: 1), write = Access(rawValue: 4) }
struct Generator: RandomNumberGenerator {
  var state: UInt64
  mutating func next() -> UInt64 { state = state &* 6364136223846793005 &+ 1442695040888963407; return state }
}

print(checksum(Int8.self), checksum(UInt16.self), checksum(Int32.self), checksum(UInt.self), checksum(Int128.self))
print(id(Int.max).addingReportingOverflow(1), id(UInt8(200)).multipliedReportingOverflow(by: 2), id(Int.min))
print(id(-7) / 2, id(-7) % 2, id(-8) >> 1, id(1) << 70, id(UInt8(129)) &<< 9, ~id(5), id(-5).magnitude, id(-5).signum())
print(id(UInt64.max).multipliedFullWidth(by: 3), id(UInt64(10)).dividingFullWidth((1, 5)), id(17).quotientAndRemainder(dividingBy: 5))
print(id(40).leadingZeroBitCount, id(40).trailingZeroBitCount, id(255).nonzeroBitCount, id(UInt32(0x0102_0304)).byteSwapped)
print(Int8(clamping: id(300)), UInt8(exactly: id(-1)) as Any, Int16(truncatingIfNeeded: id(70000)), UInt(bitPattern: id(-1)))
print(String(id(255), radix: 16), String(id(-5), radix: 2), Int("-123") as Any, Int("ff", radix: 16) as Any, UInt8("256") as Any)
var access: Access = [.read]
access.insert(.write)
print(access.contains(.write), access.subtracting(.read).rawValue, access)
var generator = Generator(state: 1)
print(Int.random(in: 1...100, using: &generator), Array(1...6).shuffled(using: &generator))
