// Floating point: arithmetic, conversions, rounding, printing and vectors.
func mean<T: BinaryFloatingPoint>(_ values: [T]) -> T { values.reduce(0, +) / T(values.count) * 1.5 }
@inline(never) func id<T>(_ value: T) -> T { value }

print(id(0.1) + 0.2, id(1.0) / 3, id(Float(1)) / 3, id(1e15), id(1e16), id(1.5e-7), id(0.0001), -id(0.0), id(123456789.125))
print(id(1.0) / 0, -Double.infinity, Double.nan, id(Double.nan) == .nan, Double.pi, Float.pi, Double.ulpOfOne)
print(Double.greatestFiniteMagnitude, Double.leastNonzeroMagnitude, Float.greatestFiniteMagnitude, id(Float(16777216)))
print(id(2.0).squareRoot(), id(-2.5).rounded(), id(2.5).rounded(.toNearestOrEven), id(2.7).rounded(.down), abs(id(-3.25)))
print(id(7.5).truncatingRemainder(dividingBy: 2), id(7.5).remainder(dividingBy: 2), id(1.0).nextUp, id(8.0).exponent)
print(Int(id(-3.9)), UInt8(id(200.5)), Double(id(Int.max)), Float(id(0.1)), Double(id(Float(0.1))), Int(exactly: id(2.5)) as Any)
print(mean([1.0, 2.0, 4.5]), mean([Float(0.5), 0.25]), id(1.0).bitPattern, Double(bitPattern: id(0x4009_0000_0000_0000)))
print(Double("2.5e3") as Any, Double("x") as Any, Float("0.1") as Any, "\(id(99.5))%", [0.5, -1, 3e20].sorted())
print(Array(stride(from: 0.0, through: 1.0, by: 0.25)), max(id(1.5), 2), (0.0..<1.0).contains(id(0.5)))
let vector = id(SIMD4<Float>(1, 2, 3, 4)) * 2 + SIMD4(repeating: 0.5)
print(vector.sum(), vector[2], (id(SIMD2<Int32>(7, -1)) &* 3).max())
