// Inheritance, generic classes, required and failable initializers, observers and `Self`.
class Shape {
  var scale = 1 { willSet { print("will", newValue) } didSet { print("did", oldValue) } }
  class var kind: String { "shape" }
  required init() {}
  func area() -> Int { 0 }
  func twin() -> Self { Self() }
  func pair<T>(with other: T) -> (Int, T) { (area(), other) }
}
class Square: Shape {
  var side = 3
  override class var kind: String { "square" }
  override func area() -> Int { side * side * scale }
}
final class Tagged<Tag>: Square {
  var tags: [Tag] = []
  override func area() -> Int { super.area() + tags.count }
  override func pair<T>(with other: T) -> (Int, T) { (-area(), other) }
}
class Cell<Value> {
  var value: Value
  init(_ value: Value) { self.value = value }
  func read() -> Value { value }
}
class Counter: Cell<Int> { override func read() -> Int { value += 1; return value } }

final class Part { let name: String; init(_ name: String) { self.name = name }; deinit { print("drop", name) } }
class Checked {
  let part = Part("base")
  init?(_ size: Int) { if size < 0 { return nil } }
}
final class Stricter: Checked {
  let extra = Part("extra")
  override init?(_ size: Int) { super.init(size); if size > 9 { return nil } }
  convenience init?() { self.init(1) }
}

let tagged = Tagged<String>()
tagged.tags = ["a", "b"]
tagged.scale = 2
for shape in [Shape(), Square(), tagged] {
  print(type(of: shape).kind, shape.area(), shape.twin().area(), shape.pair(with: "x"), type(of: shape.twin()))
}
let cell: Cell<Int> = Counter(5)
print(cell.read(), cell.read(), cell === cell)
for size in [-1, 10] { print(Stricter(size) == nil) }
let kept = Stricter()
print(kept!.extra.name)
