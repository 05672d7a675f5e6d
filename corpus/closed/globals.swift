// Lazy and statically initialized globals, and objects that the optimizer makes static.
func traced<T>(_ name: String, _ value: T) -> T { print("init", name); return value }
struct Limits { var low: Int8; var high: Int; var name: StaticString }
final class Registry {
  nonisolated(unsafe) static let shared = traced("registry", Registry())
  var entries: [String] = []
}
enum Tables {
  static let primes = [2, 3, 5, 7, 11]
  static let names = ["zero", "a name that is longer than fifteen bytes"]
  static let nested = [[1], [2, 3]]
  static let limits = Limits(low: -3, high: 1 << 40, name: "limits")
  static let pair: (Double, Int?) = (0.5, nil)
  static let action: (Int) -> Int = { $0 + 1 }
  nonisolated(unsafe) static var hits = 0
  nonisolated(unsafe) static var derived = traced("derived", base * 2)
  static let base = traced("base", primes.reduce(0, +))
}
@inline(never) func lookup(_ index: Int) -> Int { Tables.hits += 1; return [10, 20, 30][index] }

print("start")
print(Tables.derived, Tables.derived, Tables.base)
Registry.shared.entries.append("x")
Registry.shared.entries.append("y")
var copy = Tables.primes
copy[0] = 1
print(Registry.shared.entries, copy, Tables.primes, Tables.names, Tables.nested)
print(Tables.limits.low, Tables.limits.high, Tables.limits.name, Tables.pair, Tables.action(1))
print(lookup(0) + lookup(2), Tables.hits)
