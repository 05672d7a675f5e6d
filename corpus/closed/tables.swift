// Dictionaries and sets, with growth, removal, copy-on-write and keys of the program's own.
struct Cell: Hashable, Comparable {
  let row: Int, column: Int
  static func < (a: Cell, b: Cell) -> Bool { (a.row, a.column) < (b.row, b.column) }
}
enum Suit: String, CaseIterable { case clubs, hearts, spades = "S" }

var counts: [String: Int] = [:]
for word in "a b c a b a rather-long-word-here".split(separator: " ") { counts[String(word), default: 0] += 1 }
let saved = counts
counts["c"] = nil
counts.merge(["a": 10, "z": 1], uniquingKeysWith: +)
print(counts.sorted { $0.key < $1.key }, saved.count, saved == counts, counts.mapValues { $0 * 2 }["a"]!, ["only": [1]])

var squares = Dictionary(uniqueKeysWithValues: (0..<40).map { ($0, $0 * $0) })
for key in stride(from: 0, to: 40, by: 3) { squares.removeValue(forKey: key) }
print(squares.count, squares.values.reduce(0, +), squares.keys.min()!, squares.filter { $0.value > 1000 }.keys.sorted())
let groups = Dictionary(grouping: 1...10) { $0 % 3 }
print(groups.keys.sorted().map { groups[$0]! })

var live: Set<Cell> = [Cell(row: 0, column: 1), Cell(row: 1, column: 1), Cell(row: 2, column: 1)]
print(live.insert(Cell(row: 1, column: 1)).inserted, live.remove(Cell(row: 0, column: 1)) as Any, live.sorted())
let odd = Set(stride(from: 1, to: 12, by: 2)), prime: Set = [2, 3, 5, 7, 11]
print(odd.intersection(prime).sorted(), odd.symmetricDifference(prime).sorted(), odd.union(prime).count, prime.isSubset(of: odd), Set([4]))
let ranks = Dictionary(uniqueKeysWithValues: zip(Suit.allCases, 1...))
print(ranks[.spades]!, Suit(rawValue: "S") as Any, Suit(rawValue: "x") as Any, Suit.allCases.map(\.rawValue))
live.removeAll()
print(live, [Int: Int](), Set([[1, 2], [1, 2], [2]]).count)
