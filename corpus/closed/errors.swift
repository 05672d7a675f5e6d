// Typed and untyped throws, rethrows, defer and Result.
enum ParseError: Error, Equatable { case empty, badDigit(Character, at: Int) }
struct Wrapped: Error { let cause: any Error; let context: String }
final class Alarm: Error { let code: Int; init(_ code: Int) { self.code = code } }

func parse(_ text: String) throws(ParseError) -> Int {
  guard !text.isEmpty else { throw .empty }
  var value = 0
  for (index, character) in text.enumerated() {
    guard let digit = character.wholeNumberValue else { throw .badDigit(character, at: index) }
    value = value * 10 + digit
  }
  return value
}
@inline(never) func attempt<T, E: Error>(_ body: () throws(E) -> T) throws(E) -> [T] {
  defer { print("attempted") }
  return [try body()]
}
func sum(_ texts: [String]) throws -> Int {
  do { return try texts.map(parse).reduce(0, +) } catch { throw Wrapped(cause: error, context: "sum") }
}
final class Resource {
  let name: String
  init(_ name: String, code: Int) throws { self.name = name; if code != 0 { throw Alarm(code) } }
  deinit { print("closing", name) }
}

for text in ["42", "", "4x"] {
  do throws(ParseError) { print(try attempt { () throws(ParseError) in try parse(text) }) } catch { print(error, error == .empty) }
}
do { print(try sum(["1", "2"])); print(try sum(["1", "?"])) } catch let error as Wrapped {
  print(error.context, error.cause, error.cause is ParseError)
}
do { _ = try Resource("file", code: 7) } catch let alarm as Alarm { print("alarm", alarm.code) }
let results = ["7", "z"].map { text in Result { try parse(text) } }
print(results.map { (try? $0.map { $0 * 2 }.get()) ?? -1 }, results[1])
print(try! parse("123"), (try? parse("")) as Any)
