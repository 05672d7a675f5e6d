// Strings: building, comparing, slicing, Unicode views and interpolation.
var text = "The quick brown fox"
text += " jumps over the lazy dog"
text.append("!")
text.insert(contentsOf: "very ", at: text.index(text.startIndex, offsetBy: 4))
let words = text.split(separator: " ")
print(text, text.count, words.count, words.map { $0.count }, words.max() ?? "", String(text.reversed().prefix(8)))
print(text.uppercased(), text.lowercased().hasPrefix("the"), text.hasSuffix("cat"), text.contains("z" as Character))
if let index = text.firstIndex(of: "q") { print(text[index...].prefix(5), text.distance(from: text.startIndex, to: index)) }
text.removeSubrange(text.startIndex..<text.index(text.startIndex, offsetBy: 9))
print(text.removeLast(), text.dropLast(20), text.filter { "aeiou".contains($0) }, words.sorted().joined(separator: "|"))

let accents = "cafe\u{301} naïve 🇫🇷 👨‍👩‍👧 한글"
print(accents.count, accents.unicodeScalars.count, accents.utf16.count, accents.utf8.count, Array(accents))
print("café" == "cafe\u{301}", "é" < "f", "Straße".uppercased(), Set(["é", "e\u{301}"]).count)
print("a1 Z_é".map { [$0.isLetter, $0.isNumber, $0.isWhitespace, $0.isUppercase, $0.isPunctuation].map { $0 ? 1 : 0 } })
print(Character("a").asciiValue!, Character(UnicodeScalar(66)), String(decoding: [104, 105, 255], as: UTF8.self))
debugPrint("tab\t \"quoted\" \\ \n", 1, separator: " / ", terminator: ".\n")

extension DefaultStringInterpolation {
  mutating func appendInterpolation(_ value: Int, width: Int) {
    appendLiteral(String(repeating: " ", count: max(0, width - String(value).count)) + String(value))
  }
}
var sink = ""
print("[\(42, width: 5)]", true, 1.5, to: &sink)
print(sink, terminator: "")
switch words[1] { case "very": print("matched", "abc".withCString { String(cString: $0 + 1) }); default: print("no") }
