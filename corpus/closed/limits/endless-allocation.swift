// Keeps ever more small objects alive.
final class Link { let next: Link?; init(_ next: Link?) { self.next = next } }
var head: Link?
while true { head = Link(head) }
