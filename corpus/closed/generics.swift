// Associated types, conditional conformances, constrained extensions and opaque results.
protocol Container {
  associatedtype Item
  var items: [Item] { get }
  mutating func put(_ item: Item)
}
protocol Weighted { var weight: Int { get } }
extension Int: Weighted { var weight: Int { self } }
extension String: Weighted { var weight: Int { utf8.count } }
extension Optional: Weighted where Wrapped: Weighted { var weight: Int { self?.weight ?? -1 } }
extension Array: Weighted where Element: Weighted { var weight: Int { reduce(0) { $0 + $1.weight } } }

struct Stack<Item>: Container {
  var items: [Item] = []
  mutating func put(_ item: Item) { items.append(item) }
  struct Marker<Tag> { let top: Item?; let tag: Tag }
  func mark<Tag>(_ tag: Tag) -> Marker<Tag> { Marker(top: items.last, tag: tag) }
}
extension Stack: Equatable where Item: Equatable {}
extension Stack: Weighted where Item: Weighted { var weight: Int { items.weight * 2 } }
extension Container where Item == Int { var total: Int { items.reduce(0, +) } }

func fill<C: Container, S: Sequence>(_ container: inout C, from source: S) where S.Element == C.Item {
  for item in source { container.put(item) }
}
@inline(never) func weigh(_ value: Any) -> String { (value as? Weighted).map { "\($0.weight)" } ?? "none" }
func evens(upTo limit: Int) -> some Collection<Int> { (0...limit).filter { $0 % 2 == 0 } }
func wrapped<T: Weighted>(_ value: T) -> some Weighted { [value, value] }

var numbers = Stack<Int>(), words = Stack<String?>()
fill(&numbers, from: stride(from: 1, to: 20, by: 4))
fill(&words, from: ["one", nil, "three"])
print(numbers.total, numbers.weight, words.weight, numbers == numbers, numbers == Stack())
print(weigh(numbers), weigh(Stack<Double>()), weigh([[1, 2], [3]]), weigh(2.5))
print(numbers.mark("m").top ?? 0, words.mark(1.5).tag, type(of: words.mark(1.5)))
print(evens(upTo: 9).count, evens(upTo: 9).first!, wrapped("abc").weight)
