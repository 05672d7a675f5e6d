// Deinits of noncopyable structs, alone and inside enums, classes and generic code.
struct File: ~Copyable {
  let descriptor: Int
  var writes = 0
  borrowing func peek() -> Int { descriptor + writes }
  mutating func write() { writes += 1 }
  consuming func forget() { print("forget", descriptor); discard self }
  deinit { print("close", descriptor, writes) }
}
struct Owned<Value: ~Copyable>: ~Copyable {
  let pointer: UnsafeMutablePointer<Value>
  init(_ value: consuming Value) { pointer = .allocate(capacity: 1); pointer.initialize(to: value) }
  deinit { print("free"); pointer.deinitialize(count: 1); pointer.deallocate() }
}
struct Tagged<Tag>: ~Copyable { let tag: Tag; deinit { print("tag", tag) } }
struct Both: ~Copyable { var first: File; var second: File }
enum Slot: ~Copyable { case empty, one(File), two(Both) }
final class Holder { var file: File? = File(descriptor: 7) }

@inline(never) func sink<T: ~Copyable>(_ value: consuming T) { print("sink") }
func count(_ slot: borrowing Slot) -> Int {
  switch slot {
  case .empty: return 0
  case .one(let file): return file.peek()
  case .two(let both): return both.first.peek() + both.second.peek()
  }
}
func main() {
  var file = File(descriptor: 1)
  file.write()
  file = File(descriptor: 2)
  file.forget()
  var slot = Slot.one(File(descriptor: 3))
  print(count(slot))
  slot = .two(Both(first: File(descriptor: 4), second: File(descriptor: 5)))
  print(count(slot))
  sink(slot)
  sink(Owned(File(descriptor: 6)))
  sink(Tagged(tag: "a tag that does not fit in a small string"))
  let holder = Holder()
  holder.file = nil
  print("end")
}
main()
