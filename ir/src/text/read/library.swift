// The layouts of the library types that compiled programs use without declaring them.

struct Bool { var _value: Builtin.Int1 }
struct Int { var _value: Builtin.Int64 }
struct Int8 { var _value: Builtin.Int8 }
struct Int16 { var _value: Builtin.Int16 }
struct Int32 { var _value: Builtin.Int32 }
struct Int64 { var _value: Builtin.Int64 }
struct UInt { var _value: Builtin.Int64 }
struct UInt8 { var _value: Builtin.Int8 }
struct UInt16 { var _value: Builtin.Int16 }
struct UInt32 { var _value: Builtin.Int32 }
struct UInt64 { var _value: Builtin.Int64 }
struct Float { var _value: Builtin.FPIEEE32 }
struct Double { var _value: Builtin.FPIEEE64 }
typealias Void = ()
enum Never {}
enum Result<Success, Failure> { case success(Success), failure(Failure) }
enum FloatingPointSign { case plus, minus }
enum FloatingPointRoundingRule {
  case toNearestOrAwayFromZero, toNearestOrEven, up, down, towardZero, awayFromZero
}
enum FloatingPointClassification {
  case signalingNaN, quietNaN, negativeInfinity, negativeNormal, negativeSubnormal, negativeZero
  case positiveZero, positiveSubnormal, positiveNormal, positiveInfinity
}

struct Range<Bound> {
  let lowerBound: Bound, upperBound: Bound
  typealias Element = Bound
  typealias Index = Bound
}
struct ClosedRange<Bound> {
  let lowerBound: Bound, upperBound: Bound
  typealias Element = Bound
  enum Index { case pastEnd, inRange(Bound) }
}
struct PartialRangeFrom<Bound> { let lowerBound: Bound }
struct PartialRangeUpTo<Bound> { let upperBound: Bound }
struct PartialRangeThrough<Bound> { let upperBound: Bound }
struct IndexingIterator<Elements> {
  let _elements: Elements
  var _position: Elements.Index
  typealias Element = Elements.Element
}

struct OpaquePointer { var _rawValue: Builtin.RawPointer }
struct UnsafeRawPointer { let _rawValue: Builtin.RawPointer }
struct UnsafeMutableRawPointer { let _rawValue: Builtin.RawPointer }
struct UnsafePointer<Pointee> { let _rawValue: Builtin.RawPointer }
struct UnsafeMutablePointer<Pointee> { let _rawValue: Builtin.RawPointer }
struct UnsafeBufferPointer<Element> { let _position: UnsafePointer<Element>?, count: Int }
struct UnsafeMutableBufferPointer<Element> {
  let _position: UnsafeMutablePointer<Element>?, count: Int
}
struct Unmanaged<Instance> { unowned(unsafe) var _value: Instance }
struct ObjectIdentifier { let _value: Builtin.RawPointer }

struct _SwiftArrayBodyStorage { var count: Int, _capacityAndFlags: UInt }
struct _ArrayBody { var _storage: _SwiftArrayBodyStorage }
class __ContiguousArrayStorageBase { var countAndCapacity: _ArrayBody }
class _ContiguousArrayStorage<Element> : __ContiguousArrayStorageBase {}
struct _ContiguousArrayBuffer<Element> { var _storage: __ContiguousArrayStorageBase }
@_eagerMove struct Array<Element> {
  var _buffer: _ContiguousArrayBuffer<Element>
  typealias Index = Int
}
@_eagerMove struct ContiguousArray<Element> {
  var _buffer: _ContiguousArrayBuffer<Element>
  typealias Index = Int
}
@_eagerMove struct Dictionary<Key, Value> {
  var _variant: Builtin.BridgeObject
  typealias Element = (Key, Value)
}
@_eagerMove struct Set<Element> { var _variant: Builtin.BridgeObject }

struct StaticString {
  var _startPtrOrData: Builtin.Word, _utf8CodeUnitCount: Builtin.Word, _flags: Builtin.Int8
}
struct _StringObject { var _countAndFlagsBits: UInt64, _object: Builtin.BridgeObject }
struct _StringGuts { var _object: _StringObject }
@_eagerMove struct String {
  var _guts: _StringGuts
  struct Index { var _rawBits: UInt64 }
  typealias Element = Character
}
struct Character { var _str: String }
struct DefaultStringInterpolation { var _storage: String }
enum Unicode { struct Scalar { var _value: UInt32 } }
