// Inheritance, casts, protocols, escaping closures, and weak and unowned references.
protocol Drawable {
  var area: Double { get }
  func draw(into canvas: inout [String])
}

struct Circle: Drawable {
  var radius: Double
  var area: Double { 3.14159 * radius * radius }
  func draw(into canvas: inout [String]) { canvas.append("circle") }
}

class Widget {
  static var created = 0
  weak var parent: Widget?
  var children: [Widget] = []
  var isHidden = false { didSet { parent?.childChanged(self) } }
  lazy var depth: Int = parent.map { $0.depth + 1 } ?? 0

  required init() { Widget.created += 1 }
  deinit { Widget.created -= 1 }

  func childChanged(_ child: Widget) {}

  func add(_ child: Widget) {
    child.parent = self
    children.append(child)
  }
}

class Button: Widget {
  let title: String
  var onTap: (() -> Void)?

  init?(title: String) {
    if title.isEmpty { return nil }
    self.title = title
    super.init()
  }

  required convenience init() { self.init(title: "OK")! }

  func tap() { onTap?() }
}

final class Panel: Widget, Drawable {
  var changes = 0
  var area: Double { Double(children.count) }

  override func childChanged(_ child: Widget) {
    super.childChanged(child)
    changes += 1
  }

  func draw(into canvas: inout [String]) {
    for case let button as Button in children { canvas.append(button.title) }
  }
}

final class Controller {
  unowned let panel: Panel
  var taps = 0

  init(panel: Panel) { self.panel = panel }

  func attach(_ button: Button) {
    button.onTap = { [weak self, unowned button] in
      guard let self else { return }
      self.taps += 1
      button.isHidden.toggle()
    }
    panel.add(button)
  }
}

func makeCounter(step: Int) -> () -> Int {
  var total = 0
  return {
    total += step
    return total
  }
}

func compose<A, B, C>(_ f: @escaping (A) -> B, _ g: @escaping (B) -> C) -> (A) -> C {
  { g(f($0)) }
}

func totalArea(_ shapes: [any Drawable]) -> Double {
  var sum = 0.0
  for shape in shapes { sum += shape.area }
  return sum
}

func describe(_ thing: Any) -> String {
  if let button = thing as? Button { return button.title }
  return thing is any Drawable ? "shape" : "unknown"
}

func demo() -> Double {
  let (panel, next) = (Panel(), makeCounter(step: 2))
  let controller = Controller(panel: panel)
  controller.attach(Button())
  (panel.children[0] as! Button).tap()
  return totalArea([Circle(radius: Double(next())), panel])
}
