// `print`, descriptions, and reports of failure. A function here takes the arguments of the one
// that it stands for in the same order, with `self` last.

@_silgen_name("outlive_write") func outliveWrite(_ bytes: UnsafePointer<UInt8>?, _ count: Int)
@_silgen_name("outlive_trap") func outliveTrap(_ bytes: UnsafePointer<UInt8>?, _ count: Int) -> Never
@_silgen_name("outlive_typeName") func outliveTypeName(_ type: Any.Type, _ qualified: Bool) -> UnsafePointer<CChar>

struct _OutliveOutput: TextOutputStream {
  func write(_ text: String) {
    var text = text
    text.withUTF8 { outliveWrite($0.baseAddress, $0.count) }
  }
}

/// Prints as `print` does or, if `debug`, as `debugPrint` does.
func show<Target: TextOutputStream>(_ value: Any, debug: Bool, to target: inout Target) {
  let kind = outliveKind(type(of: value))
  // A cast would look through the optional.
  if kind == .optional {
    guard outliveChildCount(value, Any.self) == 1 else { return target.write("nil") }
    target.write("Optional(")
    show(outliveChild(value, Any.self, 0), debug: true, to: &target)
    return target.write(")")
  }
  if debug {
    if let value = value as? CustomDebugStringConvertible { return value.debugDescription.write(to: &target) }
    if let value = value as? CustomStringConvertible { return value.description.write(to: &target) }
  }
  if !debug, let value = value as? String { return target.write(value) }
  if let value = value as? TextOutputStreamable { return value.write(to: &target) }
  if let value = value as? CustomStringConvertible { return value.description.write(to: &target) }
  if let value = value as? CustomDebugStringConvertible { return value.debugDescription.write(to: &target) }
  showParts(value, of: _OutliveParts(of: value), debug: debug, to: &target)
}

func showParts<Target: TextOutputStream>(_ value: Any, of parts: _OutliveParts, debug: Bool, to target: inout Target) {
  switch parts.style {
  case .tuple?, .struct?:
    if parts.style == .struct { target.write(typeName(parts.subjectType, debug)) }
    target.write("(")
    var isFirst = true
    for (label, child) in parts.children where label != nil || parts.style == .tuple {
      if !isFirst { target.write(", ") }
      isFirst = false
      if let label, label.utf8.first != UInt8(ascii: ".") { target.write(label); target.write(": ") }
      show(child, debug: true, to: &target)
    }
    target.write(")")
  case .enum? where outliveKind(type(of: value)) == .enum:
    if debug { target.write(typeName(parts.subjectType, true)); target.write(".") }
    target.write(String(cString: outliveCaseName(value)))
    guard let payload = parts.children.first?.value else { return }
    let isTuple = outliveKind(type(of: payload)) == .tuple
    if !isTuple { target.write("(") }
    show(payload, debug: true, to: &target)
    if !isTuple { target.write(")") }
  case nil where outliveKind(type(of: value)) == .metatype: target.write(typeName(value as! Any.Type, debug))
  case nil where outliveKind(type(of: value)) == .function: target.write("(Function)")
  case nil where outliveKind(type(of: value)) == .other: target.write("(Opaque Value)")
  default: target.write(typeName(parts.subjectType, true))
  }
}

func showAll<Target: TextOutputStream>(_ items: [Any], _ separator: String, _ terminator: String, debug: Bool, to target: inout Target) {
  var index = 0
  while index < items.count {
    target.write(index == 0 ? "" : separator)
    show(items[index], debug: debug, to: &target)
    index += 1
  }
  target.write(terminator)
}

func described(_ value: Any, debug: Bool) -> String {
  var text = ""
  show(value, debug: debug, to: &text)
  return text
}

@_silgen_name("outlive_shim_$ss9_typeName_9qualifiedSSypXp_SbtF")
public func typeName(_ type: Any.Type, _ qualified: Bool) -> String { String(cString: outliveTypeName(type, qualified)) }

@_silgen_name("outlive_shim_$ss5print_9separator10terminatoryypd_S2StF")
public func printOut(_ items: [Any], _ separator: String, _ terminator: String) {
  var output = _OutliveOutput()
  showAll(items, separator, terminator, debug: false, to: &output)
}

@_silgen_name("outlive_shim_$ss10debugPrint_9separator10terminatoryypd_S2StF")
public func debugPrintOut(_ items: [Any], _ separator: String, _ terminator: String) {
  var output = _OutliveOutput()
  showAll(items, separator, terminator, debug: true, to: &output)
}

@_silgen_name("outlive_shim_$ss5print_9separator10terminator2toyypd_S2Sxzts16TextOutputStreamRzlF")
public func printTo<Target: TextOutputStream>(_ items: [Any], _ separator: String, _ terminator: String, _ target: inout Target) {
  showAll(items, separator, terminator, debug: false, to: &target)
}

@_silgen_name("outlive_shim_$ss10debugPrint_9separator10terminator2toyypd_S2Sxzts16TextOutputStreamRzlF")
public func debugPrintTo<Target: TextOutputStream>(_ items: [Any], _ separator: String, _ terminator: String, _ target: inout Target) {
  showAll(items, separator, terminator, debug: true, to: &target)
}

@_silgen_name("outlive_shim_$ss15_print_unlockedyyx_q_zts16TextOutputStreamR_r0_lF")
public func printOne<T, Target: TextOutputStream>(_ value: T, _ target: inout Target) { show(value, debug: false, to: &target) }

@_silgen_name("outlive_shim_$ss20_debugPrint_unlockedyyx_q_zts16TextOutputStreamR_r0_lF")
public func debugPrintOne<T, Target: TextOutputStream>(_ value: T, _ target: inout Target) { show(value, debug: true, to: &target) }

@_silgen_name("outlive_shim_$sSS10describingSSx_tclufC")
public func describing<T>(_ value: __owned T) -> String { described(value, debug: false) }

@_silgen_name("outlive_shim_$sSS10reflectingSSx_tclufC")
public func reflecting<T>(_ value: __owned T) -> String { described(value, debug: true) }

// Collections

func listed<S: Sequence>(_ elements: S, as name: String? = nil) -> String {
  var text = name.map { $0 + "([" } ?? "["
  var isFirst = true
  for element in elements {
    if !isFirst { text += ", " }
    isFirst = false
    show(element, debug: true, to: &text)
  }
  return text + (name == nil ? "]" : "])")
}

func paired<S: Sequence, Key, Value>(_ pairs: S) -> String where S.Element == (key: Key, value: Value) {
  let entries = pairs.map { described($0.key, debug: true) + ": " + described($0.value, debug: true) }
  return entries.isEmpty ? "[:]" : "[" + entries.joined(separator: ", ") + "]"
}

func hexadecimal(_ address: UInt) -> String {
  let digits = String(address, radix: 16)
  return "0x" + String(repeating: "0", count: 16 - digits.count) + digits
}

extension Array {
  @_silgen_name("outlive_shim_$sSa11descriptionSSvg") public func plainText() -> String { listed(self) }
  @_silgen_name("outlive_shim_$sSa16debugDescriptionSSvg") public func debugText() -> String { listed(self) }
}
extension ArraySlice {
  @_silgen_name("outlive_shim_$ss10ArraySliceV11descriptionSSvg") public func plainText() -> String { listed(self) }
  @_silgen_name("outlive_shim_$ss10ArraySliceV16debugDescriptionSSvg") public func debugText() -> String { listed(self, as: "ArraySlice") }
}
extension ContiguousArray {
  @_silgen_name("outlive_shim_$ss15ContiguousArrayV11descriptionSSvg") public func plainText() -> String { listed(self) }
  @_silgen_name("outlive_shim_$ss15ContiguousArrayV16debugDescriptionSSvg") public func debugText() -> String { listed(self, as: "ContiguousArray") }
}
extension Set {
  @_silgen_name("outlive_shim_$sSh11descriptionSSvg") public func plainText() -> String { listed(self) }
  @_silgen_name("outlive_shim_$sSh16debugDescriptionSSvg") public func debugText() -> String { listed(self, as: "Set") }
}
extension Dictionary {
  @_silgen_name("outlive_shim_$sSD11descriptionSSvg") public func plainText() -> String { paired(self) }
  @_silgen_name("outlive_shim_$sSD16debugDescriptionSSvg") public func debugText() -> String { paired(self) }
}
extension Dictionary.Keys {
  @_silgen_name("outlive_shim_$sSD4KeysV11descriptionSSvg") public func plainText() -> String { listed(self) }
  @_silgen_name("outlive_shim_$sSD4KeysV16debugDescriptionSSvg") public func debugText() -> String { listed(self, as: "Dictionary.Keys") }
}
extension Dictionary.Values {
  @_silgen_name("outlive_shim_$sSD6ValuesV11descriptionSSvg") public func plainText() -> String { listed(self) }
  @_silgen_name("outlive_shim_$sSD6ValuesV16debugDescriptionSSvg") public func debugText() -> String { listed(self, as: "Dictionary.Values") }
}
extension KeyValuePairs {
  @_silgen_name("outlive_shim_$ss13KeyValuePairsV11descriptionSSvg") public func plainText() -> String { paired(self) }
  @_silgen_name("outlive_shim_$ss13KeyValuePairsV16debugDescriptionSSvg") public func debugText() -> String { paired(self) }
}
extension CollectionOfOne {
  @_silgen_name("outlive_shim_$ss15CollectionOfOneV16debugDescriptionSSvg")
  public func debugText() -> String { "CollectionOfOne(\(described(self[0], debug: true)))" }
}
extension Optional {
  @_silgen_name("outlive_shim_$sSq16debugDescriptionSSvg") public func debugText() -> String { described(self as Any, debug: true) }
}
extension Range {
  @_silgen_name("outlive_shim_$sSn16debugDescriptionSSvg")
  public func debugText() -> String { "Range(\(described(lowerBound, debug: true))..<\(described(upperBound, debug: true)))" }
}
extension ClosedRange {
  @_silgen_name("outlive_shim_$sSN16debugDescriptionSSvg")
  public func debugText() -> String { "ClosedRange(\(described(lowerBound, debug: true))...\(described(upperBound, debug: true)))" }
}
extension SIMD {
  @_silgen_name("outlive_shim_$ss4SIMDPsE11descriptionSSvg")
  public func plainText() -> String { "\(Self.self)(" + indices.map { "\(self[$0])" }.joined(separator: ", ") + ")" }
}
extension _Pointer {
  @_silgen_name("outlive_shim_$ss8_PointerPsE16debugDescriptionSSvg")
  public func debugText() -> String { hexadecimal(UInt(bitPattern: self)) }
}
extension ObjectIdentifier {
  @_silgen_name("outlive_shim_$sSO16debugDescriptionSSvg")
  public func debugText() -> String { "ObjectIdentifier(\(hexadecimal(UInt(bitPattern: self))))" }
}

// Failures

func fail(_ message: String) -> Never {
  var message = message
  message.withUTF8 { outliveTrap($0.baseAddress, $0.count) }
  while true {}
}

@_silgen_name("outlive_shim_$ss17_assertionFailure__4file4line5flagss5NeverOs12StaticStringV_SSAHSus6UInt32VtF")
public func failAt(_ prefix: StaticString, _ message: String, _ file: StaticString, _ line: UInt, _ flags: UInt32) -> Never {
  fail(message.isEmpty ? prefix.description : prefix.description + ": " + message)
}

@_silgen_name("outlive_shim_$ss17_assertionFailure__4file4line5flagss5NeverOs12StaticStringV_A2HSus6UInt32VtF")
public func failStaticallyAt(_ prefix: StaticString, _ message: StaticString, _ file: StaticString, _ line: UInt, _ flags: UInt32) -> Never {
  failAt(prefix, message.description, file, line, flags)
}

@_silgen_name("outlive_shim_$ss18_fatalErrorMessage__4file4line5flagss5NeverOs12StaticStringV_A2HSus6UInt32VtF")
public func failFatallyAt(_ prefix: StaticString, _ message: StaticString, _ file: StaticString, _ line: UInt, _ flags: UInt32) -> Never {
  failAt(prefix, message.description, file, line, flags)
}

@_silgen_name("outlive_shim_$ss17_assertionFailure__5flagss5NeverOs12StaticStringV_SSs6UInt32VtF")
public func failNowhere(_ prefix: StaticString, _ message: String, _ flags: UInt32) -> Never { failAt(prefix, message, "", 0, flags) }

@_silgen_name("outlive_shim_swift_unexpectedError")
public func failToTry(_ error: __owned any Error, _ file: UnsafeRawPointer, _ length: Int, _ isASCII: Bool, _ line: Int) {
  fail("'try!' expression unexpectedly raised an error: " + described(error, debug: true))
}

@_silgen_name("outlive_shim_$ss53KEY_TYPE_OF_DICTIONARY_VIOLATES_HASHABLE_REQUIREMENTSys5NeverOypXpF")
public func failOnKeys(_ type: Any.Type) -> Never { fail("Duplicate keys of type '\(type)' were found in a Dictionary") }

@_silgen_name("outlive_shim_$ss50ELEMENT_TYPE_OF_SET_VIOLATES_HASHABLE_REQUIREMENTSys5NeverOypXpF")
public func failOnElements(_ type: Any.Type) -> Never { fail("Duplicate elements of type '\(type)' were found in a Set") }
