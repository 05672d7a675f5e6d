// Raw buffers, negative indices, tail elements and the bulk operations on memory.
struct Header { var flag: Bool; var size: Int32; var tag: UInt8 }
final class Tracked { nonisolated(unsafe) static var alive = 0; init() { Tracked.alive += 1 }; deinit { Tracked.alive -= 1 } }
final class Buffer: ManagedBuffer<Int, String> {
  deinit { _ = withUnsafeMutablePointers { header, elements in elements.deinitialize(count: header.pointee) } }
}

func raw() {
  let bytes = UnsafeMutableRawBufferPointer.allocate(byteCount: 16, alignment: 8)
  defer { bytes.deallocate() }
  bytes.initializeMemory(as: UInt8.self, repeating: 0)
  bytes.storeBytes(of: 0x0403_0201, toByteOffset: 4, as: UInt32.self)
  bytes[9] = 255
  print(Array(bytes[3..<10]), bytes.load(as: UInt64.self), bytes.loadUnaligned(fromByteOffset: 5, as: UInt16.self))
  let end = bytes.baseAddress!.assumingMemoryBound(to: UInt8.self) + 8
  print(end[-1], (end - 4).pointee, UnsafeRawPointer(end) - UnsafeRawPointer(bytes.baseAddress!))
}
func bulk() {
  let objects = UnsafeMutablePointer<Tracked>.allocate(capacity: 6)
  for index in 0..<3 { (objects + index).initialize(to: Tracked()) }
  (objects + 1).moveInitialize(from: objects, count: 3)
  objects.initialize(from: objects + 3, count: 1)
  (objects + 1).update(from: objects, count: 2)
  print(Tracked.alive)
  objects.deinitialize(count: 4).deallocate()
  print(Tracked.alive)
}
func tail() {
  let buffer = Buffer.create(minimumCapacity: 3) { _ in 0 }
  buffer.withUnsafeMutablePointers { header, elements in
    for index in 0..<3 { (elements + index).initialize(to: "element number \(index) of three"); header.pointee += 1 }
  }
  print(buffer.header, buffer.withUnsafeMutablePointerToElements { $0[2] })
}
raw()
bulk()
tail()
var pair: (Int16, Int16) = (1, -2)
withUnsafeMutablePointer(to: &pair) { $0.withMemoryRebound(to: Int16.self, capacity: 2) { $0[0] += $0[1] } }
print(pair, withUnsafeBytes(of: Float(1)) { Array($0) }, unsafeBitCast(pair, to: UInt32.self))
print(MemoryLayout<Header>.size, MemoryLayout<Header>.stride, MemoryLayout<Header>.offset(of: \.tag) as Any)
print([Int](unsafeUninitializedCapacity: 4) { buffer, count in buffer.initialize(repeating: 7); count = 3 })
print(withUnsafeTemporaryAllocation(of: Int.self, capacity: 3) { $0.initialize(repeating: 2); return $0.reduce(0, +) })
