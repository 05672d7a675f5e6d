// Coroutine accessors, subscripts, lazy properties and property wrappers.
struct Grid {
  var cells = [Int](repeating: 0, count: 6)
  subscript(row: Int, column: Int) -> Int {
    _read { print("read"); yield cells[row * 3 + column] }
    _modify { defer { print("written") }; yield &cells[row * 3 + column] }
  }
}
@propertyWrapper struct Clamped<Value: Comparable> {
  var value: Value
  let range: ClosedRange<Value>
  init(wrappedValue: Value, _ range: ClosedRange<Value>) { value = wrappedValue; self.range = range }
  var wrappedValue: Value {
    get { value }
    set { value = min(max(newValue, range.lowerBound), range.upperBound) }
  }
  var projectedValue: Bool { value == range.upperBound }
}
protocol HasNames { var names: [String] { get set } }
class Team: HasNames {
  var names = ["ann"]
  @Clamped(0...10) var score = 5
  lazy var banner: String = { print("computing"); return names.joined(separator: "+") }()
}
struct Stop: Error {}
func bump(_ value: inout Int, failing: Bool) throws { value += 4; if failing { throw Stop() } }
func enlist<T: HasNames>(_ team: inout T) { team.names.append("bob"); team.names[0] += "a" }

var grid = Grid()
grid[1, 2] = 3
try bump(&grid[1, 2], failing: false)
print((try? bump(&grid[0, 0], failing: true)) == nil, grid[1, 2], grid.cells)
var team = Team()
enlist(&team)
team.score += 20
print(team.banner, team.banner, team.score, team.$score)
var nested = ["a": [[1], [2]]]
nested["a"]?[1].append(3)
nested["b", default: []].append([9])
print(nested.sorted { $0.key < $1.key })
