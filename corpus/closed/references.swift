// Weak, unowned and unmanaged references, uniqueness, and objects on the stack.
protocol Listener: AnyObject { func hear(_ text: String) }
final class Node: Listener {
  let name: String
  var children: [Node] = []
  weak var parent: Node?
  init(_ name: String) { self.name = name }
  func hear(_ text: String) { print(name, "hears", text) }
  deinit { print("deinit", name, parent == nil) }
}
struct Watcher { weak var listener: (any Listener)?; unowned let owner: Node; unowned(unsafe) var raw: Node }
final class Pair { var a = 1, b = 2 }

@inline(never) func onStack(_ n: Int) -> Int {
  let pair = Pair()
  for i in 0..<n { pair.a += pair.b * i }
  return [pair.a, pair.b, n].reduce(0, +)
}
func tree() {
  let root = Node("root")
  var leaf: Node? = Node("leaf")
  leaf!.parent = root
  let watchers = Array(repeating: Watcher(listener: leaf, owner: root, raw: root), count: 2)
  watchers[1].listener?.hear("hello")
  withExtendedLifetime(leaf) {}
  leaf = nil
  print(watchers[0].listener == nil, watchers[0].owner.name, watchers[1].raw.name)
  let greet = { [unowned root] in root.hear("itself") }
  greet()
  root.children = [Node("child")]
  root.children[0].parent = root
  withExtendedLifetime(root) {}
}
func manual() {
  let pointer = Unmanaged.passRetained(Node("manual")).toOpaque()
  let handle = Unmanaged<Node>.fromOpaque(pointer)
  handle.retain().takeUnretainedValue().hear("a pointer")
  handle.release()
  var node = handle.takeRetainedValue()
  print(isKnownUniquelyReferenced(&node), ObjectIdentifier(node) == ObjectIdentifier(node))
  withExtendedLifetime(node) {}
}
tree()
manual()
print(onStack(5))
