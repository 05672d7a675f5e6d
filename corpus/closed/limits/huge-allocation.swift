// Asks for eight terabytes at once.
print([Int](repeating: 1, count: 1 << 40).count)
