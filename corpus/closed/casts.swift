// Dynamic casts between classes, existentials, optionals, tuples, collections and metatypes.
protocol Marked {}
class Base {}
class Middle: Base, Marked {}
final class Leaf: Middle {}
struct Point: Hashable, Marked { var x = 1, y = 2 }
enum Failure: Error { case bad(Int) }

@inline(never) func classify(_ value: Any) -> String {
  switch value {
  case let number as Int where number < 0: return "negative"
  case let number as Int: return "int \(number)"
  case let text as String: return "string \(text)"
  case let (a, b) as (Int, String): return "pair \(a) \(b)"
  case let list as [Int]: return "ints \(list)"
  case let list as [Any]: return "list of \(list.count)"
  case let table as [String: Int]: return "table \(table.count)"
  case let function as (Int) -> Int: return "function \(function(2))"
  case is Leaf: return "leaf"
  case is Marked: return "marked"
  case is Base: return "base"
  case let error as Error: return "error \(error)"
  case is Base.Type: return "class"
  case is Any.Type: return "type"
  default: return "other"
  }
}
@inline(never) func convert<T, U>(_ value: T, to: U.Type) -> U? { value as? U }

let values: [Any] = [
  -1, 7, "s", (1, "b"), [1, 2], [1, "x"] as [Any], [3, 4] as [Any], ["k": 1] as [String: Any], { (x: Int) in x * 21 },
  Leaf(), Middle(), Base(), Point(), Failure.bad(3), Leaf.self, Int.self, 2.5, Optional(4) as Any, Int?.none as Any,
]
for value in values { print(classify(value)) }
print(convert(5, to: Int?.self) as Any, convert(Int?.none, to: String?.self) as Any, convert(Leaf() as Base, to: Middle.self) != nil)
print(([Leaf(), Middle()] as [Base]) as? [Middle] != nil, ([Leaf(), Base()] as [Base]) as? [Middle] != nil)
let keys: Set<AnyHashable> = [1, "one", Point(), 1]
print(keys.count, keys.contains(Point()), keys.contains(2), AnyHashable("a") as? String ?? "-")
