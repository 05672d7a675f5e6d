// Methods that differ only in their labels, which SIL prints alike.
protocol Mover {
  init(width: Int)
  init(height: Int)
  func move(to x: Int) -> Int
  func move(by x: Int) -> Int
  subscript(row index: Int) -> Int { get }
  subscript(column index: Int) -> Int { get }
}
class Piece: Mover {
  var position: Int
  required init(width: Int) { position = width }
  required init(height: Int) { position = -height }
  func move(to x: Int) -> Int { position = x; return position }
  func move(by x: Int) -> Int { position += x; return position }
  subscript(row index: Int) -> Int { index }
  subscript(column index: Int) -> Int { -index }
}
final class Stuck: Piece { override func move(by x: Int) -> Int { 99 } }

@inline(never) func play<T: Mover>(_: T.Type) {
  let piece = T(height: 3)
  print(piece.move(by: 1), piece.move(to: 7), T(width: 2).move(by: 0), piece[row: 1], piece[column: 1])
}
@inline(never) @_semantics("optimize.sil.specialize.generic.never") func convert<T: FixedWidthInteger>(to: T.Type) {
  print(T(clamping: 3000), T(truncatingIfNeeded: 3000), T(77 as Int), T(bigEndian: 1), T(littleEndian: 1))
}
play(Piece.self)
play(Stuck.self)
for piece in [Piece(width: 1), Stuck(height: 2)] { print(piece.move(by: 2), piece.move(to: 5), piece[column: 3]) }
convert(to: Int8.self)
convert(to: UInt16.self)
