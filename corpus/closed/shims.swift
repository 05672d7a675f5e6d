// The rarer shims: searching for a subsequence, dump, values as objects, and hashing what is erased.
class Base: Hashable {
  var next: Base?
  static func == (a: Base, b: Base) -> Bool { true }
  func hash(into hasher: inout Hasher) {}
}
final class Derived: Base { let table = [1: "a"] }
struct Record { var pair = (1, "s"), some: Int? = 3, range = 1..<2, empty = [Int]() }

let text = "Hello, playground of strings"
print(text.contains("play"), text.contains("yalp"), text.replacing("o", with: "0"), text.split(separator: "of"))
print(text.ranges(of: "ng").count, text.trimmingPrefix("Hello"), [1, 2, 1, 2].firstRange(of: [2, 1]) as Any)
dump(Record())
let object = Derived()
object.next = object
dump(object, name: "object", maxDepth: 3)
object.next = nil
print((5 as AnyObject) as? Int as Any, AnyHashable(object) == AnyHashable(Base()), AnyHashable(1) == AnyHashable(1.0))
print([\Record.some: "found"][\Record.some]!, Mirror(reflecting: object).displayStyle == .class, stride(from: 0, to: 3, by: 1))
