// An entry point with @main, local types, result builders, and a type that hides one of the library.
@resultBuilder enum Lines {
  static func buildBlock(_ parts: [String]...) -> [String] { parts.flatMap { $0 } }
  static func buildExpression(_ line: String) -> [String] { [line] }
  static func buildOptional(_ part: [String]?) -> [String] { part ?? [] }
  static func buildArray(_ parts: [[String]]) -> [String] { parts.flatMap { $0 } }
}
enum Result { case won(Int), lost }
struct Range { var from: Int, to: Int; var all: [Int] { Array(from..<to) } }
struct Adder { var base: Int; func callAsFunction(_ values: Int...) -> Int { values.reduce(base, +) } }
func page(@Lines _ content: () -> [String]) -> String { content().joined(separator: "; ") }

@main struct Main {
  static func main() {
    struct Entry { var name: String; var result: Result }
    enum Mode { case quiet, loud(times: Int) }
    final class Tally { var total = 0; deinit { print("total", total) } }

    let entries = [Entry(name: "a", result: .won(3)), Entry(name: "b", result: .lost)]
    let tally = Tally(), mode = Mode.loud(times: entries.count)
    for case let .won(points) in entries.map(\.result) { tally.total += points }
    print(page {
      "head"
      if case .loud(let times) = mode { "loud \(times)" }
      for entry in entries { "\(entry.name) \(entry.result)" }
    })
    print(Range(from: 1, to: 4).all, Adder(base: 1)(2, 3), entries[0], #function)
    withExtendedLifetime(tally) {}
  }
}
