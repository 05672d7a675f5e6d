// Calls itself without end, and not as its last act.
func descend(_ depth: Int) -> Int { depth < 0 ? 0 : descend(depth &+ 1) ^ depth }
print(descend(0))
