// Key paths through stored and computed properties, subscripts, optionals and classes.
struct Address { var street: String; var number: Int }
struct Person {
  var name: String
  var home: Address?
  var scores: [Int]
  var span = (low: 1, high: 9)
  var initial: Character { name.first! }
  var doubled: Int { get { scores[0] * 2 } set { scores[0] = newValue / 2 } }
}
final class Account { var owner: Person; var balance = 10; init(_ owner: Person) { self.owner = owner } }
@dynamicMemberLookup struct Boxed<Value> {
  var value: Value
  subscript<Member>(dynamicMember path: WritableKeyPath<Value, Member>) -> Member {
    get { value[keyPath: path] }
    set { value[keyPath: path] = newValue }
  }
}
@inline(never) func update<Root, Value>(_ root: inout Root, _ path: WritableKeyPath<Root, Value>, _ edit: (inout Value) -> Void) {
  edit(&root[keyPath: path])
}
@inline(never) func read<Root, Value>(_ root: Root, _ path: KeyPath<Root, Value>) -> Value { root[keyPath: path] }
func firstOf<T>(_: T.Type) -> KeyPath<[T], T?> { \[T].first }

var ada = Person(name: "Ada", home: Address(street: "Elm", number: 4), scores: [3, 5])
update(&ada, \.name) { $0 += "!" }
update(&ada, \.scores[1]) { $0 *= 3 }
update(&ada, \.doubled) { $0 += 10 }
update(&ada, \.home!.number) { $0 += 1 }
update(&ada, \.span.high) { $0 -= 1 }
print(read(ada, \.initial), read(ada, \.home?.street) as Any, read(ada, \.self), read(["q"], firstOf(String.self)) as Any)
let account = Account(ada)
let path: ReferenceWritableKeyPath<Account, String> = (\Account.owner).appending(path: \.name)
account[keyPath: path] = "Grace"
account[keyPath: \.balance] += 5
print(account.owner.name, account.balance, path == \Account.owner.name, \Person.name == \Person.scores)
let columns: [PartialKeyPath<Person>] = [\.name, \.scores, \.scores.count]
print(columns.map { ada[keyPath: $0] })
var boxed = Boxed(value: ada)
boxed.scores.append(1)
print(boxed.scores, [ada, account.owner].map(\.name))
