// Class protocols, existentials, enums with payloads, dictionaries and errors.
protocol Shape: AnyObject { var name: String { get }; func area() -> Double; func scaled(by k: Double) -> Self }

extension Shape { func describe() -> String { "\(name): \(area())" } }

final class Circle: Shape {
  let r: Double
  init(r: Double) { self.r = r }
  var name: String { "circle" }
  func area() -> Double { .pi * r * r }
  func scaled(by k: Double) -> Circle { Circle(r: r * k) }
}

final class Rect: Shape {
  var w: Double, h: Double
  init(w: Double, h: Double) { self.w = w; self.h = h }
  var name: String { w == h ? "square" : "rect" }
  func area() -> Double { w * h }
  func scaled(by k: Double) -> Rect { Rect(w: w * k, h: h * k) }
}

enum Command { case add(any Shape), remove(index: Int), rename(from: String, to: String), clear }

enum CanvasError: Error, Equatable { case outOfRange(Int), unknown(String) }

struct Canvas {
  private(set) var shapes: [any Shape] = []
  var tags: [String: Set<Int>] = [:]
  var undo: [Command] = [] { didSet { if undo.count > 10 { undo.removeFirst() } } }
  mutating func apply(_ c: Command) throws {
    switch c {
    case .add(let s): shapes.append(s); tags[s.name, default: []].insert(shapes.count - 1)
    case .remove(let i) where shapes.indices.contains(i): shapes.remove(at: i)
    case .remove(let i): throw CanvasError.outOfRange(i)
    case let .rename(a, b):
      guard let old = tags.removeValue(forKey: a) else { throw CanvasError.unknown(a) }
      tags[b] = old
    case .clear: shapes = []; tags.removeAll()
    }
    undo.append(c)
  }
  var total: Double { shapes.map { $0.area() }.reduce(0, +) }
  func largest() -> (any Shape)? { shapes.max { $0.area() < $1.area() } }
  subscript(i: Int) -> any Shape { get { shapes[i] } set { shapes[i] = newValue } }
}

func run(_ commands: [Command]) -> Result<String, CanvasError> {
  var canvas = Canvas()
  defer { canvas.tags = [:] }
  do { for c in commands { try canvas.apply(c) } }
  catch let e as CanvasError { return .failure(e) }
  catch { return .failure(.unknown("\(error)")) }
  return .success(canvas.shapes.map { $0.describe() }.joined(separator: ", "))
}
