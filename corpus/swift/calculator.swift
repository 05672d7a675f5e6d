// Strings: a tokenizer, a recursive enum, errors and interpolation.
enum Token: Equatable {
  case number(Int)
  case name(String)
  case symbol(Character)
}

enum Operator: String, CaseIterable { case plus = "+", minus = "-", times = "*" }

indirect enum Expression {
  case literal(Int)
  case variable(String)
  case binary(Expression, Operator, Expression)
}

struct SyntaxError: Error, CustomStringConvertible {
  let position: Int
  let expected: String
  var description: String { "expected \(expected) at token \(position)" }
}

func tokenize(_ text: String) -> [Token] {
  text.split(separator: " ").map { word in
    if let number = Int(word) { return .number(number) }
    if word.count == 1, let first = word.first, !first.isLetter { return .symbol(first) }
    return .name(word.lowercased())
  }
}

struct Parser {
  let tokens: [Token]
  var position = 0

  mutating func operand() throws -> Expression {
    defer { position += 1 }
    switch position < tokens.count ? tokens[position] : nil {
    case .number(let value)?: return .literal(value)
    case .name(let name)?: return .variable(name)
    default: throw SyntaxError(position: position, expected: "an operand")
    }
  }

  mutating func expression() throws -> Expression {
    var left = try operand()
    while position < tokens.count, case .symbol(let sign) = tokens[position],
      let op = Operator(rawValue: String(sign))
    {
      position += 1
      left = .binary(left, op, try operand())
    }
    return left
  }
}

func evaluate(_ expression: Expression, with values: [String: Int]) -> Int {
  switch expression {
  case .literal(let value): return value
  case .variable(let name): return values[name, default: 0]
  case .binary(let left, let op, let right):
    let (a, b) = (evaluate(left, with: values), evaluate(right, with: values))
    switch op {
    case .plus: return a + b
    case .minus: return a - b
    case .times: return a * b
    }
  }
}

extension String {
  var isPalindrome: Bool { self == String(reversed()) }

  func padded(to width: Int) -> String {
    var result = self
    while result.count < width { result += " " }
    return result
  }
}

func report(_ line: String) {
  var parser = Parser(tokens: tokenize(line))
  do {
    print(line.padded(to: 20), "=", evaluate(try parser.expression(), with: ["x": 2]))
  } catch let error as SyntaxError {
    print(error.description)
  } catch {
    print("failed: \(error)")
  }
}
