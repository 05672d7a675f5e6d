// Generic classes and enums, synthesized conformances, a property wrapper and rethrows.
final class Node<Key: Hashable, Value> {
  let key: Key; var value: Value; var next: Node?; weak var previous: Node?
  init(_ key: Key, _ value: Value) { self.key = key; self.value = value }
}

final class Cache<Key: Hashable, Value> {
  private var nodes: [Key: Node<Key, Value>] = [:]
  private var head: Node<Key, Value>?, tail: Node<Key, Value>?
  let capacity: Int
  var onEvict: ((Key, Value) -> Void)?
  lazy var label: String = "cache of \(capacity)"
  init?(capacity: Int) { guard capacity > 0 else { return nil }; self.capacity = capacity }
  private func unlink(_ n: Node<Key, Value>) {
    n.previous?.next = n.next; n.next?.previous = n.previous
    if head === n { head = n.next }
    if tail === n { tail = n.previous }
    n.next = nil; n.previous = nil
  }
  private func push(_ n: Node<Key, Value>) { n.next = head; head?.previous = n; head = n; if tail == nil { tail = n } }
  func get(_ k: Key) -> Value? { guard let n = nodes[k] else { return nil }; unlink(n); push(n); return n.value }
  func put(_ k: Key, _ v: Value) {
    if let n = nodes[k] { n.value = v; unlink(n); push(n); return }
    let n = Node(k, v); nodes[k] = n; push(n)
    if nodes.count > capacity, let last = tail { unlink(last); nodes[last.key] = nil; onEvict?(last.key, last.value) }
  }
}

struct Stack<T>: Sequence {
  private var items: [T] = []
  mutating func push(_ t: T) { items.append(t) }
  mutating func pop() -> T? { items.popLast() }
  func makeIterator() -> AnyIterator<T> { var i = items.count; return AnyIterator { i -= 1; return i >= 0 ? self.items[i] : nil } }
}

indirect enum Tree<T: Comparable> {
  case leaf, node(Tree, T, Tree)
  func inserting(_ x: T) -> Tree {
    switch self {
    case .leaf: return .node(.leaf, x, .leaf)
    case let .node(l, v, r): return x < v ? .node(l.inserting(x), v, r) : .node(l, v, r.inserting(x))
    }
  }
  var height: Int { if case let .node(l, _, r) = self { return 1 + max(l.height, r.height) }; return 0 }
}

struct Point: Hashable, Comparable, CustomStringConvertible {
  var x, y: Int
  static func < (a: Point, b: Point) -> Bool { (a.x, a.y) < (b.x, b.y) }
  var description: String { "(\(x), \(y))" }
}

enum Level: String, CaseIterable { case low, high }

@propertyWrapper struct Clamped { private var v: Int; init(wrappedValue: Int) { v = min(wrappedValue, 9) }
  var wrappedValue: Int { get { v } set { v = min(newValue, 9) } } }

struct Settings { @Clamped var volume = 3; var level = Level.low; static let standard = Settings() }

func histogram(_ text: String) -> [(Character, Int)] {
  var counts: [Character: Int] = [:]
  for c in text.lowercased() where c.isLetter { counts[c, default: 0] += 1 }
  return counts.sorted { $0.value > $1.value }.map { ($0.key, $0.value) }
}

func retry<T>(_ n: Int, _ body: () throws -> T) rethrows -> T {
  for _ in 1..<n { if let t = try? body() { return t } }
  return try body()
}

func demo() -> Int {
  let cache = Cache<Point, String>(capacity: 2)!
  var evicted = 0
  cache.onEvict = { _, _ in evicted += 1 }
  for i in stride(from: 0, to: 6, by: 2) { cache.put(Point(x: i, y: -i), String(i)) }
  print(cache.label, Level.allCases.map(\.rawValue))
  return evicted
}
