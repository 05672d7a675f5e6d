// The sizes of enums, which the optimizer folds into the code, and values of each in arrays.
final class Object {}
protocol Bound: AnyObject {}
enum Plain { case a, b, c }
enum Single { case some(Bool), x, y }
enum References { case a(Object), b(Object), c, d }
enum Numbers { case a(Int), b(Double), c }
enum Small { case a(Bool), b(Plain), c }
enum Texts { case a(String), b(String) }
enum Mixed { case a(Int, Object), b(Int8), c(Int), d }
enum Padded { case a(Int8, Int32), b(Int8, Int32) }
enum Functions { case a(() -> Int), b(() -> Int) }
enum Options { case a(Int?), b(Int?) }
enum MaybeObjects { case a(Object?), b(Object?) }
enum Nested { case a(References), b(References), c([Int]) }
enum Either<A, B> { case left(A), right(B) }
enum Lists<A> { case a([A]), b([A]) }
enum Anything { case a(Any), b(Any), c(any Error) }
enum Classes { case a(any Bound), b(any Bound) }
enum Types { case a(Any.Type), b(Object.Type) }
enum Wide { case a(Any, Int), b(Bool) }
enum Tables { case a(Int, any Bound), b(Int, Int) }
enum Hollow { case a(Void), b(Void), c(Int8) }
indirect enum Tree { case leaf, one(Tree), two(Tree, Tree) }
struct Weak { weak var object: Object? }
struct Unowned { unowned let object: Object }
struct Thin { let type: Int.Type; let flag: Bool }

func show<T>(_: T.Type) { print(T.self, MemoryLayout<T>.size, MemoryLayout<T>.stride, MemoryLayout<T?>.size, MemoryLayout<T??>.size) }
show(Plain.self); show(Single.self); show(References.self); show(Numbers.self); show(Small.self); show(Texts.self)
show(Mixed.self); show(Padded.self); show(Functions.self); show(Options.self); show(MaybeObjects.self); show(Nested.self)
show(Either<Object, Object>.self); show(Either<Int, Never>.self); show(Lists<Int>.self); show(Anything.self); show(Classes.self)
show(Wide.self); show(Tables.self)
show(Types.self); show(Hollow.self); show(Tree.self); show(Weak.self); show(Unowned.self); show(Thin.self); show(Void.self)
show(Int.self); show(UnsafeRawPointer.self); show(Character.self); show((Int8, Int, Bool).self); show(SIMD3<Float>.self)

var smalls: [Small?] = [.a(true), nil, .b(.c), .c]
smalls += smalls
print(smalls)
print([Nested.a(.b(Object())), .b(.d), .c([1])], [Padded.b(-1, -1)], [Options.a(nil), .b(3)], [Mixed.b(-1), .c(-1), .d])
