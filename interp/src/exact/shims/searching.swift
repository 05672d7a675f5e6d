// The searches for a subsequence in `_StringProcessing`, which every program imports.

extension Collection where Element: Equatable {
  /// The first `limit` occurrences that do not overlap.
  func occurrences<C: Collection>(of pattern: C, limit: Int = .max) -> [Range<Index>] where C.Element == Element {
    var (found, start, length) = ([Range<Index>](), startIndex, pattern.count)
    while found.count < limit {
      let isMatch = self[start...].starts(with: pattern)
      if isMatch { found.append(start..<index(start, offsetBy: length)) }
      if start == endIndex { break }
      start = index(start, offsetBy: isMatch ? Swift.max(length, 1) : 1)
    }
    return found
  }

  @_silgen_name("outlive_shim_$sSl17_StringProcessingSQ7ElementRpzrlE6ranges2ofSaySny5IndexQzGGqd___tSlRd__ABQyd__ACRSlF")
  public func allRanges<C: Collection>(_ pattern: C) -> [Range<Index>] where C.Element == Element { occurrences(of: pattern) }

  @_silgen_name("outlive_shim_$sSl17_StringProcessingSQ7ElementRpzrlE10firstRange2ofSny5IndexQzGSgqd___tSlRd__ABQyd__ACRSlF")
  public func oneRange<C: Collection>(_ pattern: C) -> Range<Index>? where C.Element == Element { occurrences(of: pattern, limit: 1).first }

  @_silgen_name("outlive_shim_$sSK17_StringProcessingSL7ElementRpzrlE10firstRange2ofSny5IndexQzGSgqd___tSlRd__ABQyd__ACRSlF")
  public func oneRangeOfComparables<C: Collection>(_ pattern: C) -> Range<Index>? where C.Element == Element { oneRange(pattern) }

  @_silgen_name("outlive_shim_$sSl17_StringProcessingSQ7ElementRpzrlE8containsySbqd__SlRd__ABQyd__ACRSlF")
  public func holds<C: Collection>(_ pattern: C) -> Bool where C.Element == Element { oneRange(pattern) != nil }

  @_silgen_name("outlive_shim_$sSl17_StringProcessingSQ7ElementRpzrlE14trimmingPrefixy11SubSequenceQzqd__STRd__ABQyd__ACRSlF")
  public func withoutPrefix<S: Sequence>(_ prefix: S) -> SubSequence where S.Element == Element {
    let prefix = Array(prefix)
    return dropFirst(starts(with: prefix) ? prefix.count : 0)
  }

  @_silgen_name("outlive_shim_$sSl17_StringProcessingSQ7ElementRpzrlE5split9separator9maxSplits25omittingEmptySubsequencesSay11SubSequenceQzGqd___SiSbtSlRd__ABQyd__ACRSlF")
  public func pieces<C: Collection>(_ separator: C, _ limit: Int, _ omitsEmpty: Bool) -> [SubSequence] where C.Element == Element {
    var (pieces, start) = ([SubSequence](), startIndex)
    for range in occurrences(of: separator) where pieces.count < limit {
      if start < range.lowerBound || !omitsEmpty { pieces.append(self[start..<range.lowerBound]) }
      start = range.upperBound
    }
    return start < endIndex || !omitsEmpty ? pieces + [self[start...]] : pieces
  }
}

extension Collection {
  @_silgen_name("outlive_shim_$sSl17_StringProcessingE14trimmingPrefix5while11SubSequenceQzSb7ElementQzKXE_tKF")
  public func withoutPrefix(_ test: (Element) throws -> Bool) rethrows -> SubSequence { try drop(while: test) }
}

extension StringProtocol {
  @_silgen_name("outlive_shim_$sSy17_StringProcessingE8containsySbSSF") public func holdsString(_ other: String) -> Bool { holds(other) }
  @_silgen_name("outlive_shim_$sSy17_StringProcessingE8containsySbSsF") public func holdsSubstring(_ other: Substring) -> Bool { holds(other) }
}

extension RangeReplaceableCollection where Element: Equatable {
  @_silgen_name("outlive_shim_$sSm17_StringProcessingSQ7ElementRpzrlE9replacing_4with15maxReplacementsxqd___qd_0_SitSlRd__SlRd_0_ABQyd__ACRSABQyd_0_AGRSr0_lF")
  public func substituted<C: Collection, R: Collection>(_ pattern: C, _ replacement: R, _ limit: Int) -> Self where C.Element == Element, R.Element == Element {
    var (result, start) = (Self(), startIndex)
    for range in occurrences(of: pattern, limit: limit) {
      result.append(contentsOf: self[start..<range.lowerBound])
      result.append(contentsOf: replacement)
      start = range.upperBound
    }
    result.append(contentsOf: self[start...])
    return result
  }

  @_silgen_name("outlive_shim_$sSm17_StringProcessingSQ7ElementRpzrlE7replace_4with15maxReplacementsyqd___qd_0_SitSlRd__SlRd_0_ABQyd__ACRSABQyd_0_AGRSr0_lF")
  public mutating func substitute<C: Collection, R: Collection>(_ pattern: C, _ replacement: R, _ limit: Int) where C.Element == Element, R.Element == Element {
    self = substituted(pattern, replacement, limit)
  }

  @_silgen_name("outlive_shim_$sSm17_StringProcessingSQ7ElementRpzrlE10trimPrefixyyqd__STRd__ABQyd__ACRSlF")
  public mutating func dropPrefix<S: Sequence>(_ prefix: S) where S.Element == Element { self = Self(withoutPrefix(prefix)) }
}
