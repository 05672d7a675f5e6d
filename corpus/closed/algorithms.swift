// Sorting, slices, lazy sequences and a sequence of the program's own.
struct Fibonacci: Sequence, IteratorProtocol {
  var pair = (0, 1)
  mutating func next() -> Int? { defer { pair = (pair.1, pair.0 + pair.1) }; return pair.0 }
}
func quicksort<T: Comparable>(_ values: ArraySlice<T>) -> [T] {
  guard let pivot = values.first else { return [] }
  let rest = values.dropFirst()
  return quicksort(rest.filter { $0 < pivot }[...]) + [pivot] + quicksort(rest.filter { $0 >= pivot }[...])
}

var values = (0..<80).map { ($0 * 37 + 11) % 83 }
print(values.sorted() == quicksort(values[...]), values.sorted(by: >).prefix(4), values.min()!, values.firstIndex(of: 48) as Any)
let split = values.partition { $0 % 2 == 1 }
values[..<split].sort()
values.removeSubrange(6...)
values.insert(contentsOf: [-1, -2], at: 2)
values.swapAt(0, 1)
values.removeAll { $0 == 4 }
values.reverse()
print(split, values, values.suffix(2), values.split(separator: -1))
print(Array(Fibonacci().lazy.filter { $0 % 2 == 0 }.prefix(6)), Fibonacci().first { $0 > 100 }!)
print(Array(zip("abc", 1...)), [[1, 2], [], [3]].flatMap { $0 }, Array([[1], [2]].joined(separator: [0])))
print(Array(sequence(first: 1) { $0 < 50 ? $0 * 3 : nil }), (1...5).reversed().map { $0 }, 1..<4, 2...3)
print(["pear", "fig", "apple", "kiwi"].sorted { ($0.count, $0) < ($1.count, $1) }, [1, 2].lexicographicallyPrecedes([1, 3]))
var matrix = Array(repeating: Array(repeating: 0, count: 3), count: 2)
outer: for row in 0..<2 { for column in 0..<3 { if row + column == 3 { break outer }; matrix[row][column] = row + column } }
print(matrix, ContiguousArray(matrix[0]), matrix.allSatisfy { $0.count == 3 })
