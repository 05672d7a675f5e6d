// The deinit of each of a million objects releases the next.
var deaths = 0
final class Link {
  let next: Link?
  init(_ next: Link?) { self.next = next }
  deinit { deaths += 1 }
}
var head: Link?
for _ in 0..<1_000_000 { head = Link(head) }
head = nil
print(deaths)
