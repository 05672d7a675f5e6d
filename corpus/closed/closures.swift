// Closures that escape, stay on the stack, capture addresses or are reabstracted.
func makeCounter(step: Int) -> (next: () -> Int, reset: () -> Void) {
  var count = 0
  return ({ count += step; return count }, { count = 0 })
}
func compose<A, B, C>(_ f: @escaping (A) -> B, _ g: @escaping (B) -> C) -> (A) -> C { { g(f($0)) } }
@inline(never) func twice(_ body: () -> Void) { body(); body() }
@inline(never) func accumulate(into total: inout Int, _ values: [Int]) { values.forEach { total += $0 } }
func either(_ left: Bool, _ right: @autoclosure () -> Bool) -> Bool { left || right() }
func allPass(_ values: [Int], _ test: (Int) -> Bool) -> Bool {
  withoutActuallyEscaping(test) { test in values.lazy.filter { !test($0) }.isEmpty }
}
func captured<T>(_ value: T) -> () -> [T] { var seen = [value]; return { seen.append(value); return seen } }
final class Button {
  var title = "ok", action: (() -> String)?
  func arm() { action = { [weak self, prefix = title] in prefix + (self?.title ?? "gone") } }
  func shout(_ times: Int) -> String { String(repeating: title, count: times) }
}

let counter = makeCounter(step: 3)
print(counter.next(), counter.next())
counter.reset()
print(counter.next(), compose({ (x: Int) in x * 2 }, { "<\($0)>" })(21))
func local() {
  var log = "", total = 0
  twice { log += "ab"; total += 1 }
  accumulate(into: &total, [10, 20])
  func fibonacci(_ n: Int) -> Int { total += 1; return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }
  print(log, fibonacci(8), total, either(true, fibonacci(30) > 0), allPass([2, 4]) { $0 % 2 == total % 1 })
}
local()
let grow = captured("x")
print(grow(), grow(), (1...3).map { n in { n * n } }.map { $0() })
var button: Button? = Button()
button!.arm()
let action = button!.action!, unbound = Button.shout
print(action(), unbound(button!)(2))
button = nil
print(action())
let plain: @convention(c) (Int32) -> Int32 = { $0 + 1 }
print(plain(41))
