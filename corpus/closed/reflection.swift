// What print shows for values that do not describe themselves, and the names of types.
struct Point { var x = 1, y = 2.5 }
struct Line { var from = Point(), label: String? = "l", marks: [Character] = ["m"] }
struct Empty {}
enum Token { case end, number(Int), pair(Int, String), named(key: String, value: Double?), point(Point) }
indirect enum List<Element> { case empty, node(Element, List) }
enum Outer { struct Inner<T> { let value: T }; enum Kind { case first } }
final class Object { var field = 1; let name = "n" }
struct Money: CustomStringConvertible { let cents: Int; var description: String { "$\(cents / 100)" } }
struct Secret: CustomDebugStringConvertible { var debugDescription: String { "<secret>" } }
protocol Shape {}

print(Point(), Line(), Empty(), Object(), (1, "a"), (x: 1, y: [Point()]), ())
print(Token.end, Token.number(3), Token.pair(1, "p"), Token.named(key: "k", value: nil), Token.point(Point()))
print([Token.end, .number(1)], List.node(1, .node(2, .empty)), Outer.Inner(value: Outer.Kind.first))
print(Money(cents: 250), [Money(cents: 100)], Secret(), Optional(Secret()) as Any, Int??.some(nil) as Any)
print(String(describing: Token.end), String(reflecting: Token.end), String(reflecting: "s"), "\(Line().from)")
print(Int.self, [String: [Int?]].self, (Int, label: String).self, ((Int, Bool) throws -> Void).self, Outer.Inner<Point>.self)
print((any Shape).self, Any.self, Point.Type.self, String(reflecting: [Point].self), type(of: 1 as Any))
for child in Mirror(reflecting: Object()).children { print(child.label ?? "_", child.value) }
print(Mirror(reflecting: Token.number(1)).children.count, Mirror(reflecting: Point()).subjectType)
