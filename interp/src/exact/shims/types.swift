// What needs types at run time: casts of collections, `AnyHashable`, erased key paths and errors.

@_silgen_name("outlive_castArray")
public func castArray<A, B>(_ from: UnsafePointer<[A]>, _ to: UnsafeMutablePointer<[B]>) -> Bool {
  _arrayConditionalCast(from.pointee).map { to.initialize(to: $0) } != nil
}

@_silgen_name("outlive_castSet")
public func castSet<A, B>(_ from: UnsafePointer<Set<A>>, _ to: UnsafeMutablePointer<Set<B>>) -> Bool {
  _setDownCastConditional(from.pointee).map { to.initialize(to: $0) } != nil
}

@_silgen_name("outlive_castDictionary")
public func castDictionary<A, B, C, D>(_ from: UnsafePointer<[A: B]>, _ to: UnsafeMutablePointer<[C: D]>) -> Bool {
  _dictionaryDownCastConditional(from.pointee).map { to.initialize(to: $0) } != nil
}

/// Has the layout of `AnyHashable`.
public struct _OutliveHashable {
  var base: any Hashable

  /// Numbers of different types are equal if their values are.
  var canonical: any Hashable {
    if let integer = base as? any BinaryInteger {
      if let small = Int64(exactly: integer) { return small }
      if let large = UInt64(exactly: integer) { return large }
    } else if let float = base as? any BinaryFloatingPoint {
      if let small = Int64(exactly: float) { return small }
      if let large = UInt64(exactly: float) { return large }
      return Double(float)
    }
    return base
  }

  @_silgen_name("outlive_shim_$ss11AnyHashableV4baseypvg") public func getBase() -> Any { base }
  @_silgen_name("outlive_shim_$ss11AnyHashableV9hashValueSivg") public func getHashValue() -> Int { canonical.hashValue }
  @_silgen_name("outlive_shim_$ss11AnyHashableV4hash4intoys6HasherVz_tF") public func feed(_ hasher: inout Hasher) { canonical.hash(into: &hasher) }
  @_silgen_name("outlive_shim_$ss11AnyHashableV13_rawHashValue4seedS2i_tF") public func hash(_ seed: Int) -> Int { canonical._rawHashValue(seed: seed) }
  @_silgen_name("outlive_shim_$ss11AnyHashableV11descriptionSSvg") public func plainText() -> String { described(base, debug: false) }
  @_silgen_name("outlive_shim_$ss11AnyHashableV16debugDescriptionSSvg") public func debugText() -> String { "AnyHashable(\(described(base, debug: true)))" }
}

@_silgen_name("outlive_shim_$ss11AnyHashableVyABxcSHRzlufC")
public func erase<H: Hashable>(_ base: __owned H) -> _OutliveHashable {
  H.self == AnyHashable.self ? unsafeBitCast(base, to: _OutliveHashable.self) : _OutliveHashable(base: base)
}

@_silgen_name("outlive_shim_$ss11AnyHashableV2eeoiySbAB_ABtFZ")
public func areEqual(_ a: _OutliveHashable, _ b: _OutliveHashable) -> Bool {
  let (a, b) = (a.canonical, b.canonical)
  func equal<H: Hashable>(as _: H.Type) -> Bool { (H.self is AnyClass || type(of: b) == H.self) && a as? H == b as? H }
  // Objects are compared as what the first hashable class above them makes them.
  var root: any Hashable.Type = type(of: a)
  while let parent = _getSuperclass(root) as? any Hashable.Type { root = parent }
  return equal(as: root)
}

@_silgen_name("outlive_shim_$ss6ResultOsSQRzSQR_rlE2eeoiySbAByxq_G_ADtFZ")
public func areEqual<A: Equatable, B: Equatable>(_ a: Result<A, B>, _ b: Result<A, B>) -> Bool {
  switch (a, b) {
  case let (.success(a), .success(b)): a == b
  case let (.failure(a), .failure(b)): a == b
  default: false
  }
}

@_silgen_name("outlive_shim_$ss27FloatingPointClassificationO2eeoiySbAB_ABtFZ")
public func areEqual(_ a: FloatingPointClassification, _ b: FloatingPointClassification) -> Bool {
  unsafeBitCast(a, to: UInt8.self) == unsafeBitCast(b, to: UInt8.self)
}

// Key paths

@_silgen_name("outlive_appendKeyPaths") func outliveAppend(_ root: AnyKeyPath, _ leaf: AnyKeyPath) -> AnyKeyPath

@_silgen_name("outlive_shim_swift_getAtPartialKeyPath")
public func project<Root>(_ root: Root, _ path: PartialKeyPath<Root>) -> Any {
  func open<Value>(_: Value.Type) -> Any { root[keyPath: unsafeDowncast(path, to: KeyPath<Root, Value>.self)] }
  return _openExistential(type(of: path).valueType, do: open)
}

@_silgen_name("outlive_shim_swift_getAtAnyKeyPath")
public func project<Given>(_ root: Given, _ path: AnyKeyPath) -> Any? {
  func open<Root>(_: Root.Type) -> Any? { (root as? Root).map { project($0, unsafeDowncast(path, to: PartialKeyPath<Root>.self)) } }
  return _openExistential(type(of: path).rootType, do: open)
}

@_silgen_name("outlive_shim_$ss20_tryToAppendKeyPaths4root4leafxSgs03AnyD4PathC_AFtAFRbzlF")
public func append<Joined: AnyKeyPath>(_ root: AnyKeyPath, _ leaf: AnyKeyPath) -> Joined? {
  type(of: root).valueType == type(of: leaf).rootType ? unsafeDowncast(outliveAppend(root, leaf), to: Joined.self) : nil
}

@_silgen_name("outlive_shim_$ss10AnyKeyPathC4hash4intoys6HasherVz_tF")
public func hash(_ hasher: inout Hasher, _ path: AnyKeyPath) { hasher.combine(ObjectIdentifier(type(of: path))) }

@_silgen_name("outlive_shim_$ss10AnyKeyPathC9hashValueSivg")
public func hashValue(_ path: AnyKeyPath) -> Int { _hashValue(for: path) }

@_silgen_name("outlive_hashKeyPath")
public func hash(_ hasher: inout Hasher, _ path: UnsafePointer<AnyKeyPath>) { hash(&hasher, path.pointee) }

@_silgen_name("outlive_hashValueOfKeyPath") public func hashValue(_ path: UnsafePointer<AnyKeyPath>) -> Int { hashValue(path.pointee) }

@_silgen_name("outlive_seededHashOfKeyPath")
public func hash(_ seed: Int, _ path: UnsafePointer<AnyKeyPath>) -> Int { ObjectIdentifier(type(of: path.pointee))._rawHashValue(seed: seed) }

@_silgen_name("outlive_keyPathsAreEqual")
public func areEqual(_ a: UnsafePointer<AnyKeyPath>, _ b: UnsafePointer<AnyKeyPath>, _: Any.Type) -> Bool { a.pointee == b.pointee }

// Numbers from text, and the command line

@_silgen_name("outlive_parseFloat") func outliveParse(_ bytes: UnsafePointer<UInt8>?, _ count: Int, _ width: Int) -> UInt64?

func floatBits(_ text: Substring, width: Int) -> UInt64? {
  Array(text.utf8).withUnsafeBufferPointer { outliveParse($0.baseAddress, $0.count, width) }
}

@_silgen_name("outlive_shim_$sSdySdSgSscfC")
public func double(_ text: __owned Substring) -> Double? { floatBits(text, width: 64).map { Double(bitPattern: $0) } }

@_silgen_name("outlive_shim_$sSfySfSgSscfC")
public func float(_ text: __owned Substring) -> Float? { floatBits(text, width: 32).map { Float(bitPattern: UInt32($0)) } }

@_silgen_name("outlive_shim_$ss11CommandLineO9argumentsSaySSGvgZ")
public func arguments() -> [String] { ["main"] }

// Values as objects

final class _OutliveValue {
  let value: Any
  init(_ value: Any) { self.value = value }
}

@_silgen_name("outlive_box") public func box<T>(_ value: T) -> AnyObject { _OutliveValue(value) }

@_silgen_name("outlive_shim_$ss27_bridgeAnythingToObjectiveCyyXlxlF")
public func bridge<T>(_ value: T) -> AnyObject { cast(value) }

func cast<T, U>(_ value: T) -> U { value as! U }
