// Collections: arrays, dictionaries, sets, ranges, slices and a copy-on-write value.
struct Item: Hashable, Comparable {
  let id: Int
  var quantity: Int
  var price: Double

  static func < (a: Item, b: Item) -> Bool { a.id < b.id }
}

let restockLevel = 10
var auditLog: [Int] = []

struct Inventory {
  private(set) var items: [Item] = []
  private var positions: [Int: Int] = [:]

  var value: Double { items.reduce(0) { $0 + Double($1.quantity) * $1.price } }

  subscript(id: Int) -> Item? { positions[id].map { items[$0] } }

  mutating func add(_ item: Item) {
    if let position = positions[item.id] {
      items[position].quantity += item.quantity
    } else {
      positions[item.id] = items.count
      items.append(item)
    }
    auditLog.append(item.id)
  }

  func runningLow() -> Set<Int> {
    var ids = Set<Int>()
    for item in items where item.quantity < restockLevel { ids.insert(item.id) }
    return ids
  }

  func cheapest(_ count: Int) -> [Item] {
    Array(items.sorted { $0.price < $1.price }.prefix(count))
  }
}

func insertionSort<T: Comparable>(_ values: inout [T]) {
  for next in values.indices.dropFirst() {
    var slot = next
    while slot > 0 && values[slot] < values[slot - 1] {
      values.swapAt(slot, slot - 1)
      slot -= 1
    }
  }
}

func transposed(_ rows: [[Int]]) -> [[Int]] {
  guard let width = rows.first?.count else { return [] }
  var columns = [[Int]](repeating: [], count: width)
  for row in rows {
    for (index, cell) in row.enumerated() { columns[index].append(cell) }
  }
  return columns
}

func fibonacci(_ count: Int) -> [Int] {
  var numbers = [0, 1]
  for index in 2..<max(count, 2) { numbers.append(numbers[index - 1] &+ numbers[index - 2]) }
  return numbers
}

struct Stack<Element> {
  private final class Storage {
    var elements: [Element]
    init(_ elements: [Element]) { self.elements = elements }
  }

  private var storage = Storage([])

  var top: Element? { storage.elements.last }

  mutating func push(_ element: Element) {
    if !isKnownUniquelyReferenced(&storage) { storage = Storage(storage.elements) }
    storage.elements.append(element)
  }
}
