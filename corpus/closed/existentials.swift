// Small, boxed, class-bound, composed and parameterized existentials, and their metatypes.
protocol Animal { init(); var legs: Int { get }; mutating func grow(); static var name: String { get } }
protocol Named: AnyObject { var label: String { get set } }
struct Bird: Animal { var legs = 2; mutating func grow() { legs += 1 }; static let name = "bird" }
struct Centipede: Animal {
  var segments = (10, 20, 30, 40), note = "a string that is too long to be small"
  var legs: Int { segments.0 + segments.3 }
  mutating func grow() { segments.0 *= 2 }
  static var name: String { "centipede" }
}
class Pet { var age = 1 }
final class Dog: Pet, Animal, Named {
  var legs = 4, label = "rex"
  override init() {}
  func grow() { age += 1 }
  static var name: String { "dog" }
}
func describe<A: Animal>(_ animal: A) -> String { "\(A.name):\(animal.legs)" }

var zoo: [any Animal] = [Bird(), Centipede(), Dog()]
let before = zoo
for index in zoo.indices { zoo[index].grow() }
print(before.map { describe($0) }, zoo.map { describe($0) })

let kinds: [any Animal.Type] = zoo.map { type(of: $0) }
print(kinds.map { $0.name }, kinds.map { $0.init().legs }, kinds[0] == Bird.self)

let both: any Pet & Named = Dog()
both.label += "!"
let object: AnyObject = both
print(both.label, both.age, object === both, object is Dog)

let sequences: [any Collection<Int>] = [[1, 2, 3], 4..<9, Set([7])]
print(sequences.map { $0.reduce(0, +) }, sequences.map { $0.count })
let erased = AnySequence([1, 2, 3].lazy.map { $0 * $0 })
print(Array(erased), AnyCollection("hey").count)
print(MemoryLayout<Any>.size, MemoryLayout<any Animal>.size, MemoryLayout<any Named>.size, MemoryLayout<any Error>.size)
