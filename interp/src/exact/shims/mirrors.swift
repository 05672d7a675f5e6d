// `Mirror` and `dump`.

enum _OutliveKind { case `class`, optional, `enum`, `struct`, tuple, metatype, function, other }

@_silgen_name("outlive_kind") func outliveKind(_ type: Any.Type) -> _OutliveKind
@_silgen_name("outlive_caseName") func outliveCaseName(_ value: Any) -> UnsafePointer<CChar>
@_silgen_name("outlive_childCount") func outliveChildCount(_ value: Any, _ declarer: Any.Type) -> Int
@_silgen_name("outlive_childLabel") func outliveChildLabel(_ value: Any, _ declarer: Any.Type, _ index: Int) -> UnsafePointer<CChar>
@_silgen_name("outlive_child") func outliveChild(_ value: Any, _ declarer: Any.Type, _ index: Int) -> Any

/// The cases of `Mirror.DisplayStyle`, whose `==` has no body.
public enum _OutliveStyle { case `struct`, `class`, `enum`, tuple, optional, collection, dictionary, set, foreignReference }

/// The collections of the library, whose own mirrors have no body.
protocol _OutliveCollection: Sequence { var style: _OutliveStyle { get } }
extension Array: _OutliveCollection { var style: _OutliveStyle { .collection } }
extension ArraySlice: _OutliveCollection { var style: _OutliveStyle { .collection } }
extension ContiguousArray: _OutliveCollection { var style: _OutliveStyle { .collection } }
extension Set: _OutliveCollection { var style: _OutliveStyle { .set } }
extension Dictionary: _OutliveCollection { var style: _OutliveStyle { .dictionary } }

/// The other types of the library that show only some of their parts.
protocol _OutliveSummarized { var parts: [Mirror.Child] { get } }
extension Range: _OutliveSummarized { var parts: [Mirror.Child] { [("lowerBound", lowerBound), ("upperBound", upperBound)] } }
extension ClosedRange: _OutliveSummarized { var parts: [Mirror.Child] { [("lowerBound", lowerBound), ("upperBound", upperBound)] } }
extension StrideTo: _OutliveSummarized { var parts: [Mirror.Child] { renamed(self, ["from", "to", "by"]) } }
extension StrideThrough: _OutliveSummarized { var parts: [Mirror.Child] { renamed(self, ["from", "through", "by"]) } }

func renamed(_ value: Any, _ labels: [String]) -> [Mirror.Child] {
  zip(labels, _OutliveParts(stored: value, in: type(of: value)).children).map { ($0, $1.value) }
}

/// What a mirror shows.
struct _OutliveParts {
  var subjectType: Any.Type
  var style: _OutliveStyle?
  var children: [Mirror.Child] = []

  init(subjectType: Any.Type) { self.subjectType = subjectType }

  init(of value: Any) {
    self.init(subjectType: type(of: value))
    if outliveKind(subjectType) == .optional {
      self = _OutliveParts(stored: value, in: subjectType)
    } else if let collection = value as? any _OutliveCollection {
      style = collection.style
      for element in collection { children.append((nil, element)) }
    } else if let summarized = value as? any _OutliveSummarized {
      children = summarized.parts
    } else if value is any Numeric || value is any StringProtocol || value is Bool || value is Character {
      return
    } else if let custom = value as? CustomReflectable {
      let mirror = unsafeBitCast(custom.customMirror, to: _OutliveMirror.self)
      (subjectType, children) = (mirror.subjectType, Array(mirror.children))
      style = unsafeBitCast(mirror.displayStyle, to: _OutliveStyle?.self)
    } else {
      self = _OutliveParts(stored: value, in: subjectType)
    }
  }

  init(stored value: Any, in type: Any.Type) {
    subjectType = type
    switch outliveKind(type) {
    case .class: style = .class
    case .optional: style = .optional
    case .enum: style = .enum
    case .struct: style = .struct
    case .tuple: style = .tuple
    default: return
    }
    for index in 0..<outliveChildCount(value, type) {
      let label = String(cString: outliveChildLabel(value, type, index))
      children.append((label.isEmpty ? ".\(index)" : label, outliveChild(value, type, index)))
    }
  }
}

/// Has the layout of `Mirror`.
public struct _OutliveMirror {
  var subjectType: Any.Type
  var children: Mirror.Children
  var displayStyle: Mirror.DisplayStyle?
  var superclass: () -> _OutliveMirror? = { nil }
  var unused = false

  init(_ parts: _OutliveParts, of value: Any) {
    (subjectType, children) = (parts.subjectType, Mirror.Children(parts.children))
    displayStyle = parts.style.map { unsafeBitCast($0, to: Mirror.DisplayStyle.self) }
    if parts.style == .class, let parent = _getSuperclass(parts.subjectType) {
      superclass = { _OutliveMirror(_OutliveParts(stored: value, in: parent), of: value) }
    }
  }

  init<C: Collection>(_ type: Any.Type, _ children: C, _ style: Mirror.DisplayStyle?) where C.Element == Mirror.Child {
    (subjectType, self.children, displayStyle) = (type, Mirror.Children(children), style)
  }

  @_silgen_name("outlive_shim_$ss6MirrorV11subjectTypeypXpvg") public func getSubjectType() -> Any.Type { subjectType }
  @_silgen_name("outlive_shim_$ss6MirrorV8childrens13AnyCollectionVySSSg5label_yp5valuetGvg") public func getChildren() -> Mirror.Children { children }
  @_silgen_name("outlive_shim_$ss6MirrorV12displayStyleAB07DisplayC0OSgvg") public func getStyle() -> Mirror.DisplayStyle? { displayStyle }
  @_silgen_name("outlive_shim_$ss6MirrorV010superclassA0ABSgvg") public func getSuperclass() -> _OutliveMirror? { superclass() }
}

@_silgen_name("outlive_shim_$ss6MirrorV10reflectingAByp_tcfC")
public func mirror(_ value: __owned Any) -> _OutliveMirror { _OutliveMirror(_OutliveParts(of: value), of: value) }

@_silgen_name("outlive_shim_$ss6MirrorV_8children12displayStyle22ancestorRepresentationABx_s13KeyValuePairsVySSypGAB07DisplayD0OSgAB08AncestorF0OtclufC")
public func labelledMirror<Subject>(
  _ subject: __owned Subject, _ children: __owned KeyValuePairs<String, Any>, _ style: __owned Mirror.DisplayStyle?,
  _ ancestors: __owned Mirror.AncestorRepresentation
) -> _OutliveMirror {
  _OutliveMirror(Subject.self, children.map { (label: Optional($0.key), value: $0.value) }, style)
}

@_silgen_name("outlive_shim_$ss6MirrorV_17unlabeledChildren12displayStyle22ancestorRepresentationABx_q_AB07DisplayE0OSgAB08AncestorG0OtcSlR_r0_lufC")
public func unlabelledMirror<Subject, C: Collection>(
  _ subject: __owned Subject, _ children: __owned C, _ style: __owned Mirror.DisplayStyle?,
  _ ancestors: __owned Mirror.AncestorRepresentation
) -> _OutliveMirror {
  _OutliveMirror(Subject.self, children.map { (label: String?.none, value: $0 as Any) }, style)
}

@_silgen_name("outlive_shim_$ss6MirrorV12DisplayStyleO2eeoiySbAD_ADtFZ")
public func stylesAreEqual(_ a: Mirror.DisplayStyle, _ b: Mirror.DisplayStyle) -> Bool {
  unsafeBitCast(a, to: UInt8.self) == unsafeBitCast(b, to: UInt8.self)
}

@_silgen_name("outlive_stylesAreEqual")
public func stylesAreEqual(_ a: Mirror.DisplayStyle, _ b: Mirror.DisplayStyle, _: Any.Type) -> Bool { stylesAreEqual(a, b) }

/// The state of one `dump`.
struct _OutliveDump {
  var text = "", itemsLeft: Int, seen: [ObjectIdentifier] = []

  func summary(_ value: Any, _ parts: _OutliveParts) -> String {
    func counted(_ noun: String) -> String { "\(parts.children.count) \(noun)" + (parts.children.count == 1 ? "" : "s") }
    switch parts.style {
    case .tuple?: return "(" + counted("element") + ")"
    case .collection?: return counted("element")
    case .dictionary?: return counted("key/value pair")
    case .set?: return counted("member")
    case .enum? where !(value is CustomStringConvertible || value is CustomDebugStringConvertible):
      return typeName(parts.subjectType, true) + "." + String(cString: outliveCaseName(value))
    case .struct? where !(value is CustomStringConvertible || value is CustomDebugStringConvertible):
      return typeName(parts.subjectType, true)
    default: return described(value, debug: true)
    }
  }

  mutating func add(_ value: Any, _ name: String?, indent: Int, depth: Int, as parent: Any.Type? = nil) {
    guard itemsLeft > 0 else { return }
    itemsLeft -= 1
    let parts = parent.map { _OutliveParts(stored: value, in: $0) } ?? _OutliveParts(of: value)
    let superclass: Any.Type? = parts.style == .class ? _getSuperclass(parts.subjectType) : nil
    let bullet = parts.children.isEmpty && superclass == nil ? "-" : depth <= 0 ? "\u{25B9}" : "\u{25BF}"
    text += String(repeating: " ", count: indent) + bullet + " " + (name.map { $0 + ": " } ?? "")
    text += parent.map { typeName($0, true) } ?? summary(value, parts)
    let kind = outliveKind(type(of: value))
    if parent == nil, kind == .class || kind == .metatype {
      let identity = kind == .class ? ObjectIdentifier(value as AnyObject) : ObjectIdentifier(value as! Any.Type)
      if let number = seen.firstIndex(of: identity) { return text += " #\(number)\n" }
      text += " #\(seen.count)"
      seen.append(identity)
    }
    text += "\n"
    guard depth > 0 else { return }
    if let superclass { add(value, "super", indent: indent + 2, depth: depth - 1, as: superclass) }
    for (index, child) in parts.children.enumerated() {
      let left = parts.children.count - index
      guard itemsLeft > 0 else {
        return text += String(repeating: " ", count: indent + 4) + "(\(left)\(index > 0 ? " more" : "") child\(left == 1 ? "" : "ren"))\n"
      }
      add(child.value, child.label, indent: indent + 2, depth: depth - 1)
    }
  }
}

@_silgen_name("outlive_shim_$ss4dump_2to4name6indent8maxDepth0E5Itemsxx_q_zSSSgS3its16TextOutputStreamR_r0_lF")
public func dumpTo<T, Target: TextOutputStream>(_ value: T, _ target: inout Target, _ name: String?, _ indent: Int, _ depth: Int, _ items: Int) -> T {
  var dump = _OutliveDump(itemsLeft: items)
  dump.add(value, name, indent: indent, depth: depth)
  target.write(dump.text)
  return value
}

@_silgen_name("outlive_shim_$ss4dump_4name6indent8maxDepth0D5Itemsxx_SSSgS3itlF")
public func dumpOut<T>(_ value: T, _ name: String?, _ indent: Int, _ depth: Int, _ items: Int) -> T {
  var output = _OutliveOutput()
  return dumpTo(value, &output, name, indent, depth, items)
}
