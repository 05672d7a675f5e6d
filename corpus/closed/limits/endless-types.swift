// Each call makes a type that is nested one level deeper.
func wrap<T>(_ value: T, _ depth: Int) -> Int { depth < 0 ? 0 : wrap([value], depth &+ 1) ^ depth }
print(wrap(0, 0))
